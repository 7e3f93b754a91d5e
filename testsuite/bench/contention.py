# SPDX-License-Identifier: GPL-2.0-or-later
"""Two CPUs that run at once, and add to one key or each to its own."""
import pathlib
import re
import statistics

from harness import quote
from machine import run_script
from tables import print_table

CALLS = 300000
RUNS = 7
SCRIPT = """global counts, total, shared
    probe syscall.getppid { counts[cpu() * !shared]++ }
    probe timer.ms(100), end { foreach (n = key in counts) total += n; delete counts }
    probe end { println("TOTAL ", total) }"""


def measure(tools, options):
    tools.compile(pathlib.Path(__file__).parent / "load.c", "-static")
    load = quote("sh", "-c", f"taskset 1 ./load {CALLS} & taskset 2 ./load {CALLS}; wait")
    command = quote("staprun", tools.module("-e", SCRIPT), "-c", load)
    lines = run_script(tools, options.native, ["-p"],
                       [f"{command} shared={run % 2} 2>&1" for run in range(2 * RUNS)]).stdout
    totals = list(map(int, re.findall(r"TOTAL (\d+)", lines)))
    assert len(totals) == 2 * RUNS and len(set(totals)) == 1 and 0 <= totals[0] - 2 * (CALLS + 200) < 20, lines
    costs = list(map(float, re.findall(r"COST ([\d.]+)", lines)))
    own, shared = (statistics.median(costs[at::4] + costs[at + 1::4]) for at in (0, 2))
    print_table(f"Nanoseconds for a traced call on each of two parallel CPUs, as the median of {RUNS} runs",
                ["A key for each CPU", "One key", "Ratio", "Target"],
                [[f"{own:.0f}", f"{shared:.0f}", f"{shared / own:.2f}", "1.10"]])
