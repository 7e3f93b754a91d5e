#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154 # dracut gives $kernel and $moddir

check() {
	compgen -G "/var/lib/tapwright/onboot/$kernel/*.ko" >/dev/null || return 255
}

install() {
	local module

	inst_binary "$(readlink -f "/var/lib/tapwright/onboot/$kernel/staprun")" /usr/bin/staprun
	for module in "/var/lib/tapwright/onboot/$kernel"/*.ko; do
		inst_simple "$module" "/tapwright/${module##*/}"
	done
	inst_hook cmdline 01 "$moddir/start.sh"
}
