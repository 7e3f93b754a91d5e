# SPDX-License-Identifier: GPL-2.0-or-later
"""What examples/rwsem-ratio.stp adds to a busy system."""
import math
import re
import shutil
import statistics

from harness import quote
from harness.tools import SOURCE
from machine import run_measured
from tables import print_table

# Unless it runs as a batch job, wake-ups preempt at random, and move its time by more than the tool adds.
LOAD = "chrt --batch 0 perf bench sched messaging -g 2 -l 100"
RUNS = 5


def timed_runs(label):
    return f"for run in $(seq {RUNS}); do {LOAD} | sed -n 's/.*Total time:/{label}/p'; done"


def seconds(label, text):
    times = [float(time) for time in re.findall(rf"^{label} ([\d.]+)", text, re.M)]
    assert len(times) == RUNS, text
    return times


def measure(tools, options):
    if not shutil.which("perf"):
        print("\nrwsem-ratio is left out: perf is not installed")
        return
    module = tools.module(SOURCE / "examples/rwsem-ratio.stp")

    # Without -c the tool has no target, and counts every process.
    script = f"{LOAD} >/dev/null; {timed_runs('alone')}; {quote('staprun', module)} >/tmp/ratio & " \
        f"until grep -q {module.stem} /proc/modules; do sleep 0.1; done; sleep 1; " \
        f"{timed_runs('traced')}; kill $!; wait; cat /tmp/ratio"
    text = run_measured(tools, options.native, ["-i"], "sh", "-c", script).stdout
    alone, traced = seconds("alone", text), seconds("traced", text)
    events = sum(map(int, re.findall(r"^(?:read|writ)ers (\d+)", text, re.M)))
    assert events, text
    base = statistics.mean(alone)
    added = statistics.mean(traced) / base - 1
    error = math.sqrt((statistics.variance(alone) + statistics.variance(traced)) / RUNS) / base
    print_table(f"Added to {LOAD}, as the mean of {RUNS} runs each way",
                ["Workload", "Tapwright", "Standard error", "Target", "Events in a run"],
                [["rwsem-ratio", f"{added:.1%}", f"{error:.1%}", "2%", str(events // RUNS)]])
