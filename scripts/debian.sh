# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Getting packages and kernels on Debian. Kernels are unpacked, never installed, so what the
# machine boots does not change.
kernels=${TAPWRIGHT_KERNELS:-${XDG_CACHE_HOME:-$HOME/.cache}/tapwright/kernels}
package_lists=$(dirname "${BASH_SOURCE[0]}")/packages

say() {
	echo "bootstrap: $*" >&2
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

exec_as_root() {
	[ "$(id -u)" != 0 ] || exec "$@"
	exec sudo env TAPWRIGHT_KERNELS="$kernels" "$@"
}

update_package_lists() {
	[ -n "${lists_updated:-}" ] || as_root apt-get update -qq >&2 </dev/null
	export lists_updated=1
}

# install_named PACKAGE...: those that are missing. "A|B" is the first that apt has, and "A|" may be none.
install_named() {
	local choices package missing=()

	for choices; do
		for package in ${choices//|/ }; do
			! dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || continue 2
		done
		[[ $choices != *'|'* ]] || compgen -G '/var/lib/apt/lists/*_Packages*' >/dev/null || update_package_lists
		for package in ${choices//|/ }; do
			[[ $choices != *'|'* ]] || grep -q ^Filename < <(apt-cache show "$package" 2>/dev/null) || continue
			missing+=("$package")
			break
		done
	done
	[ ${#missing[@]} != 0 ] || return 0
	say "installing ${missing[*]}"
	update_package_lists
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null </dev/null
}

# install_packages KIND...: those named in scripts/packages/KIND*.txt
install_packages() {
	local kind wanted=()

	if ! command -v apt-get >/dev/null; then
		say "this is not Debian: install what the README lists"
		return
	fi
	for kind; do
		mapfile -t -O ${#wanted[@]} wanted < <(sed '/^#/d; /^$/d' "$package_lists/$kind"*.txt)
	done
	install_named "${wanted[@]}"
}

host_suite() {
	# Testing and sid share their os-release, and apt knows which of them it has.
	# shellcheck disable=SC2016
	if grep -qx sid < <(apt-get indextargets --format '$(CODENAME)'); then
		echo sid
	else
		sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
	fi
}

# The suite that has the newest of this machine's packages.
host_updates() {
	host_suite | sed '/^sid$/!s/$/-security/'
}

# mirror LABEL DEFAULT: where this machine gets Debian or Debian-Security from
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(LABEL) $(REPO_URI)' | awk -v label="$1" -v usual="$2" '
		$1 == label && !found { found = $2 } END { print found ? found : usual }'
}

# suite_apt SUITE ARCH PROGRAM [ARGUMENT...]: apt as on an empty machine of that suite and
# architecture, which leaves this one's lists alone. SUITE may end in -security or -backports.
suite_apt() {
	local suite=$1 base=${1%-*} state=$kernels/apt/$1-$2 settings

	settings=(-qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "Dir::State=$state" -o "Dir::Cache=$state"
		-o "Dir::State::status=$state/status" -o "Dir::Etc::SourceList=$state/sources.list"
		-o "Dir::Etc::SourceParts=$state/none" -o "Dir::Etc::Preferences=$state/preferences"
		-o Acquire::Languages=none -o APT::Sandbox::User=root -o Debug::NoLocking=1)
	if [ -z "$(find "$state/updated" -mmin -60 2>/dev/null)" ]; then
		mkdir -p "$state"/{lists/partial,archives/partial,none}
		{
			echo "deb $(mirror Debian http://deb.debian.org/debian) $base main"
			[ "$suite" != "$base-backports" ] || echo "deb $(mirror Debian http://deb.debian.org/debian) $suite main"
			[ "$suite" != "$base-security" ] || echo "deb $(mirror Debian-Security http://deb.debian.org/debian-security) $suite main"
		} >"$state/sources.list"
		printf 'Package: linux-*\nPin: release n=%s-backports\nPin-Priority: 600\n' "$base" >"$state/preferences"
		touch "$state/status"
		apt-get "${settings[@]}" update >&2 </dev/null || return
		touch "$state/updated"
	fi
	"$3" "${settings[@]}" "${@:4}" </dev/null
}

# unpack_debs ROOT FILE...: with /bin, /sbin and /lib merged into /usr. The files are removed.
unpack_debs() {
	local root=$1 folder file

	for folder in bin sbin lib; do
		mkdir -p "$root/usr/$folder"
		[ -e "$root/$folder" ] || ln -s "usr/$folder" "$root/$folder"
	done
	for file in "${@:2}"; do
		dpkg --fsys-tarfile "$file" |
			tar -x -C "$root" --keep-directory-symlink --exclude=./usr/share/{doc,man,locale,info} --exclude='perl*'
		rm "$file"
	done
}

# unpack_with_dependencies SUITE ARCH ROOT PACKAGE...
unpack_with_dependencies() {
	suite_apt "$1" "$2" apt-get install -y --download-only --no-install-recommends "${@:4}" >/dev/null
	unpack_debs "$3" "$kernels/apt/$1-$2"/archives/*.deb
}
