# SPDX-License-Identifier: GPL-2.0-or-later
"""What a command takes."""
import os
import subprocess
import time


def seconds_and_megabytes(argv, folder=None):
    """The wall time, and the peak memory of its largest process; None if it fails."""
    start = time.monotonic()
    child = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=folder)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return None if status else (time.monotonic() - start, usage.ru_maxrss / 1024)
