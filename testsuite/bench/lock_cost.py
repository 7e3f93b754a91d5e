# SPDX-License-Identifier: GPL-2.0-or-later
"""What examples/rwsem-ratio.stp adds to a busy system."""
import re
import shutil

from harness import quote
from harness.tools import SOURCE
from machine import run_measured
from peers import print_table

LOAD = "perf bench sched messaging -g 2 -l 100"


def measure(tools, options):
    if not shutil.which("perf"):
        print("\nrwsem-ratio is left out: perf is not installed")
        return
    module = tools.module(SOURCE / "examples/rwsem-ratio.stp")

    # Without -c the tool has no target, and counts every process.
    script = f"{LOAD} >/dev/null; {LOAD}; {quote('staprun', module)} >/tmp/ratio & " \
        f"until grep -q {module.stem} /proc/modules; do sleep 0.1; done; sleep 1; {LOAD}; kill $!; wait; cat /tmp/ratio"
    text = run_measured(tools, options.native, ["-i"], "sh", "-c", script).stdout
    alone, traced = map(float, re.findall(r"Total time: ([\d.]+)", text))
    events = sum(map(int, re.findall(r"^(?:read|writ)ers (\d+)", text, re.M)))
    assert events, text
    print(f"\nAdded to {LOAD}")
    print_table(["Workload", "Tapwright", "Target", "Events"],
                [["rwsem-ratio", f"{100 * (traced / alone - 1):.1f}%", "2%", str(events)]])
