#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# In the initramfs: starts the scripts and leaves them running. A failure never stops the boot.
[ "${1-}" != prereqs ] || exit 0
for module in /tapwright/*.ko; do
	[ ! -e "$module" ] || staprun -L "$module" || echo "tapwright: $module did not start" >&2
done
