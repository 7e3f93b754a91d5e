# SPDX-License-Identifier: GPL-2.0-or-later
"""The time and memory of stap -L for one function, once the index is cached."""
import statistics

from tables import print_table
from usage import seconds_and_megabytes

POINT = 'kernel.function("vfs_read")'
REPEATS = 5


def measure(tools):
    release, _, root = tools.kernel_paths()
    rows = []
    for kind in "btf", "dwarf":
        argv = ["env", f"SYSTEMTAP_DEBUGINFO_PATH={root}/debug-{release}/usr/lib/debug",
                tools.program("stap"), "-r", tools.kernel, f"--debuginfo={kind}", "-L", POINT]
        if not seconds_and_megabytes(argv):
            print(f"The kernel's {kind.upper()} was not found, so it has no row; unpack-kernel --debug gets it")
            continue
        seconds, megabytes = zip(*(seconds_and_megabytes(argv) for _ in range(REPEATS)))
        rows.append([kind, f"{statistics.median(seconds):.2f}", f"{max(megabytes):.0f}", "0.2 s, 100 MB"])
    print_table(f"stap -L '{POINT}'",
                ["Debuginfo", "Seconds", "MB", "Target"], rows)
