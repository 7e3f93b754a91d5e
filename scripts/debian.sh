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
	lists_updated=1
}

# install_packages KIND...: those named in scripts/packages/KIND*.txt
install_packages() {
	local kind package missing=()

	if ! command -v apt-get >/dev/null; then
		say "this is not Debian: install what the README lists"
		return
	fi
	for kind; do
		while read -r package; do
			dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
		done < <(sed '/^#/d; /^$/d' "$package_lists/$kind"*.txt)
	done
	[ ${#missing[@]} != 0 ] || return 0
	say "installing ${missing[*]}"
	update_package_lists
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null </dev/null
}

depends_on() {
	apt-cache depends "$1" | awk -v wanted="$2" '$1 ~ /Depends:$/ && $2 ~ wanted { print $2; exit }'
}

# unpack_packages PACKAGE...: into the kernels folder
unpack_packages() {
	local downloads file

	downloads=$(mktemp -d)
	mkdir -p "$kernels"
	(cd "$downloads" && apt-get download -qq -o APT::Sandbox::User=root "$@" </dev/null)
	for file in "$downloads"/*.deb; do
		dpkg -x "$file" "$kernels"
	done
	rm -r "$downloads"
	sed -i "s|^include /usr/src/|include $kernels/usr/src/|" "$kernels"/usr/src/linux-headers-*/Makefile
}

unpack_headers() {
	unpack_packages "$@" "$(depends_on "$1" '^linux-headers-.*-common')" "$(depends_on "$1" '^linux-kbuild')"
}

unpack_running_kernel_headers() {
	[ ! -e "$kernels/usr/src/linux-headers-$(uname -r)" ] || return 0
	say "unpacking the headers of Linux $(uname -r) into $kernels"
	update_package_lists
	unpack_headers "linux-headers-$(uname -r)"
}

# unpack_kernel SERIES: the newest cloud kernel of 6.1 or 6.12
unpack_kernel() {
	local flavour=cloud-amd64 release

	! compgen -G "$kernels/lib/modules/$1.*-$flavour/modules.dep" >/dev/null || return 0
	update_package_lists
	[ "$1" = 6.1 ] || flavour=$1-$flavour
	release=$(depends_on "linux-image-$flavour" '^linux-image-')
	release=${release#linux-image-}
	if [ -z "$release" ]; then
		say "apt offers no linux-image-$flavour; the README says how to supply a kernel"
		return 1
	fi
	say "unpacking Linux $release into $kernels"
	unpack_headers "linux-headers-$release" "linux-image-$release"
	PATH=$PATH:/usr/sbin:/sbin depmod -b "$kernels" "$release"
}
