# SPDX-License-Identifier: GPL-2.0-or-later
"""How much slower Redis is under the profiler and under three tools."""
import re
import statistics

from harness import quote
from machine import BUSY, run_script, written
from tables import print_table

REQUESTS = 4000
# The first requests, the pause and the median leave out what is done once, such as reading a file's unwind tables.
JOB = f"""redis-server --bind 127.0.0.1 --save '' >/dev/null &
until redis-cli ping >/dev/null 2>&1; do sleep 0.1; done
redis-benchmark -n 1000 -c 10 -t set,get,lpush -q >/dev/null; sleep 3
{BUSY}
for round in 1 2 3; do
    start=$(busy)
    redis-benchmark -n {REQUESTS} -c 10 -t set,get,lpush -q >/dev/null
    echo TOOK $(($(busy) - start)) >&2
done
redis-cli shutdown; wait"""
RUN = "/bin/sh job"
# The tool, what its output must hold, and the same job for bpftrace and for perf.
JOBS = [
    ("profile", "readQueryFromClient", "profile:hz:249 { @[kstack, ustack, comm] = count() }",
     "record -N -B -F 249 -e cpu-clock --call-graph dwarf"),
    ("syscount", r"redis-server +read +39\d\d\d", """rawtracepoint:sys_enter { @start[tid] = nsecs; @call[tid] = arg1 }
        rawtracepoint:sys_exit /@start[tid]/ { $call = @call[tid]; @us[comm, $call] = stats(nsecs - @start[tid]);
            if ((int64)arg1 < 0) { @errors[comm, $call] = count() } }""",
     "record -N -B -m 8M -e raw_syscalls:sys_enter,raw_syscalls:sys_exit"),
    ("runqlat", "redis-server", """rawtracepoint:sched_wakeup { @ready[((struct task_struct *)arg0)->pid] = nsecs }
        rawtracepoint:sched_switch { $from = (struct task_struct *)arg1; $to = ((struct task_struct *)arg2)->pid;
            if ($from->__state == 0) { @ready[$from->pid] = nsecs }
            $ready = @ready[$to]; if ($ready) { @us = hist((nsecs - $ready) / 1000); $_ = delete(@ready, $to) } }""",
     "record -N -B -m 8M -e sched:sched_wakeup,sched:sched_switch -a"),
    ("tcptop", "127.0.0.1:6379", """fexit:tcp_sendmsg /retval > 0/ { @sent[pid, comm, args.sk] = sum(retval) }
        fentry:tcp_cleanup_rbuf /args.copied > 0/ { @received[pid, comm, args.sk] = sum(args.copied) }""", None),
]


def measure(tools, peers, options):
    (tools.folder / "job").write_text(JOB)
    trials = {("", "alone"): (RUN, "")}
    for name, wanted, bpftrace, perf in JOBS:
        trials[name, "Tapwright"] = quote("staprun", tools.module("--example", name), "interval=0", "-c", RUN), wanted
        if peers:
            trials[name, "bpftrace"] = quote(peers.bpftrace, "-e", bpftrace, "-c", RUN), r"(?m)^@"
        if peers and perf:
            trials[name, "perf"] = f"perf {perf} -o /tmp/perf.data -- {RUN}; rm /tmp/perf.data", r"\d\d samples|MB"
    run_script(tools, options.native, ["-i"], [f"{{ {command}; }} >/tmp/said 2>&1; cp /tmp/said server{number}"
                                               for number, (command, _) in enumerate(trials.values())])
    times = {}
    for number, (key, (_, wanted)) in enumerate(trials.items()):
        said = written(tools, f"server{number}")
        if (took := re.findall(r"TOOK (\d+)", said)) and re.search(wanted, said) and not re.search(r"\blost\b", said):
            times[key] = statistics.median(map(int, took))
        else:
            print(f"{key} did not see the job, and is left out\n{said[-600:]}")
    names = ["Tapwright", "bpftrace", "perf"]
    print_table(f"Added to {3 * REQUESTS:,} requests to Redis on {tools.kernel}, "
                f"which take {times['', 'alone'] / 1e6:.0f} ms",
                ["Tool", *names],
                [[job[0], *(f"{times[job[0], name] / times['', 'alone'] - 1:.1%}" if (job[0], name) in times else ""
                            for name in names)] for job in JOBS])
