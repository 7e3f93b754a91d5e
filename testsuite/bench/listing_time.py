# SPDX-License-Identifier: GPL-2.0-or-later
"""The time and memory of stap -L for one function, once the index is cached."""
import os
import statistics
import subprocess
import time

from peers import print_table

POINT = 'kernel.function("vfs_read")'
REPEATS = 5


def once(argv):
    """Seconds and peak megabytes; None if it fails."""
    start = time.monotonic()
    child = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return None if status else (time.monotonic() - start, usage.ru_maxrss / 1024)


def measure(tools):
    rows = []
    for kind in "btf", "dwarf":
        argv = [tools.program("stap"), "-r", tools.kernel, f"--debuginfo={kind}", "-L", POINT]
        if not once(argv):
            print(f"The kernel's {kind.upper()} was not found, so it has no row; set SYSTEMTAP_DEBUGINFO_PATH")
            continue
        seconds, megabytes = zip(*(once(argv) for _ in range(REPEATS)))
        rows.append([kind, f"{statistics.median(seconds):.2f}", f"{max(megabytes):.0f}", "0.2 s, 100 MB"])
    print(f"\nstap -L '{POINT}'")
    print_table(["Debuginfo", "Seconds", "MB", "Target"], rows)
