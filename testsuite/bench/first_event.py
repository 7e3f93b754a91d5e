# SPDX-License-Identifier: GPL-2.0-or-later
"""From typing a command to its first event. All of it runs in the guest, the compiler too."""
import re

from harness import quote
from machine import run_script, with_warm_cache
from tables import print_table

SCRIPT = 'probe kernel.function("__task_pid_nr_ns") {{ println("event {}"); exit() }}'
RUNS = 3


def measure(tools, peers, options):
    stap = ["env", *with_warm_cache(tools, ["-e", SCRIPT.format("old")]), "stap", "-r", tools.kernel, "-e"]
    commands = {"Tapwright, a new script": lambda run: quote(*stap, SCRIPT.format(run)),
                "Tapwright, a script in the cache": lambda run: quote(*stap, SCRIPT.format("old"))}
    if peers:
        commands["bpftrace"] = lambda run: quote(peers.bpftrace, "-q", "-e",
                                                 'fentry:__task_pid_nr_ns { printf("event\\n"); exit() }')
    lines = [f"""start=$(/bin/date +%s%N); {command(run)} | {{ read event rest
             echo $event $(($(/bin/date +%s%N) - start)); cat >/dev/null; }}"""
             for command in commands.values() for run in range(RUNS)]
    said = run_script(tools, options.native, ["-c1"],
                      ["while :; do sh -c :; sleep 0.1; done & events=$!", *lines, "kill $events"])
    times = [int(time) / 1e9 for time in re.findall(r"^event (\d+)", said.stdout, re.M)]
    assert len(times) == len(lines), said
    print_table(f"Seconds from the command to its first event, as the least of {RUNS}", ["Command", "Seconds"],
                [[name, f"{min(times[at * RUNS:][:RUNS]):.2f}"] for at, name in enumerate(commands)])
