# SPDX-License-Identifier: GPL-2.0-or-later
"""A guest command that prints how many KiB the kernel holds and cannot give back."""

KERNEL_MEMORY = "awk '/^(SUnreclaim|VmallocUsed|Percpu)/ { kb += $2 } END { print kb }' /proc/meminfo"
