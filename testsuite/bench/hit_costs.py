# SPDX-License-Identifier: GPL-2.0-or-later
"""What one probe hit adds to a system call."""
import dataclasses
import pathlib
import re
import shutil

from harness import quote
from machine import run_measured
from peers import SystemTap, lttng_command, print_table

HERE = pathlib.Path(__file__).parent
CALLS = 20000
# Enough to fill the buffer more than once, so that the relay's work falls inside the timed loop.
PRINTED_CALLS = 200000
# LTTng cannot record a system call's entry without its exit, so it is charged for half.
EVENTS_A_CALL = {"LTTng": 2}


def last_number(text):
    return int((re.findall(r"\d+", text) or [0])[-1])


def largest_number(text):
    return max(map(int, re.findall(r"(?:^|\s)(\d+)$", text, re.M)), default=0)


def histogram_total(text):
    ours = re.findall(r"\|[@ ]+ (\d+)$", text, re.M)
    return sum(map(int, ours or re.findall(r"^\[.*?[\])] +(\d+) \|", text, re.M)))


def lines(text):
    return len(re.findall(r"^\d+ 110$", text, re.M))


@dataclasses.dataclass
class Workload:
    name: str
    target: int
    counted: callable
    bpftrace: str
    load: str = "load"
    calls: int = CALLS


FUNCTION = "__task_pid_nr_ns"
LATENCY = f"kfunc:{FUNCTION} {{ @t[tid] = nsecs }} kretfunc:{FUNCTION} /@t[tid]/ " \
          "{ @h = hist(nsecs - @t[tid]); delete(@t[tid]) }"
BY_NUMBER = "tracepoint:raw_syscalls:sys_enter { @n[args->id] = count() }"
WORKLOADS = [
    Workload("count", 110, largest_number, f"kfunc:{FUNCTION} {{ @n = count() }}"),
    Workload("count-by-name", 250, largest_number, f"kfunc:{FUNCTION} {{ @n[comm] = count() }}"),
    Workload("latency-entry", 700, histogram_total, LATENCY),
    Workload("latency-array", 925, histogram_total, LATENCY),
    Workload("tracepoint", 190, largest_number, BY_NUMBER),
    Workload("all-syscalls", 300, largest_number, BY_NUMBER),
    Workload("print", 900, lines,
             r'tracepoint:raw_syscalls:sys_enter /args->id == 110/ { printf("%d %d\n", pid, args->id) }',
             calls=PRINTED_CALLS),
    Workload("uprobe", None, largest_number, "uprobe:./user_load:probed { @n = count() }", "user_load"),
    Workload("user-stack", None, largest_number, "", "user_load"),
]
RECORDED = Workload("print, recorded", 280, last_number, "", calls=PRINTED_CALLS)


def tracer_commands(tools, systemtap, workload, with_peers):
    """For each tool, a command that traces the load and leaves what it saw in $out."""
    load = f"./{workload.load} {workload.calls}"
    script = HERE / f"{workload.name}.stp"
    commands = {"Tapwright": quote("staprun", tools.module(script), "-c", load) + " -o $out"}
    name = "peer_" + workload.name.replace("-", "_")
    built = systemtap and systemtap.build(script.read_text(), name)
    if built and built.status:
        print(f"{workload.name}: SystemTap cannot build it: {built.stderr[:300]}")
    elif built:
        commands["SystemTap"] = quote(SystemTap.STAPRUN, f"./{name}.ko", "-c", load) + " -o $out"
    if with_peers and workload.bpftrace and shutil.which("bpftrace"):
        # With less, it drops some of what print writes.
        commands["bpftrace"] = "BPFTRACE_PERF_RB_PAGES=4096 " + \
            quote("bpftrace", "-e", workload.bpftrace, "-c", load) + " -o $out"
    return commands


def recorder_commands(tools, with_peers):
    """The same, with the number of events in $out."""
    load, enable = f"./load {RECORDED.calls}", "events/raw_syscalls/sys_enter/enable"
    commands = {"Tapwright": quote("staprun", tools.module(HERE / "print.stp"), "-c", load) +
                " --record /tmp/events && stap-convert --to text /tmp/events -o /tmp/text && wc -l </tmp/text >$out"}
    if with_peers:
        commands["ftrace"] = f"(cd /sys/kernel/tracing; echo 32768 >buffer_size_kb; echo 1 >{enable}; " \
            f"$OLDPWD/{load}; echo 0 >{enable}; grep -c 'NR 110' trace >$out; echo >trace)"
    if with_peers and shutil.which("perf"):
        commands["perf"] = f"perf record -q -m 8M -o /tmp/perf.data -e raw_syscalls:sys_enter {load} && " \
            "perf script -i /tmp/perf.data | grep -c 'NR 110' >$out"
    lttng = with_peers and lttng_command(tools, load)
    if lttng:
        commands["LTTng"] = lttng
    return commands


def run_all(tools, commands, native):
    script = ["./load >load.time 2>&1", "./user_load >user_load.time 2>&1"]
    for number, command in enumerate(commands):
        script.append(f"out=/tmp/seen{number}; {{ {command}; }} >/tmp/time 2>&1; "
                      f"cp /tmp/time {number}.time; cp $out {number}.seen")
    (tools.folder / "measure").write_text("\n".join(script) + "\nexit 0\n")
    run_measured(tools, native, ["-i", "-s", tools.folder], "sh", "measure")


def measure(tools, systemtap, options):
    def read(name):
        path = tools.folder / name
        return path.read_text(errors="replace") if path.exists() else ""

    def time_of(name):
        found = re.search(r"COST ([\d.]+)", read(f"{name}.time"))
        return float(found.group(1)) if found else None

    tools.compile(HERE / "load.c", "-static")
    tools.compile(HERE / "user_load.c")
    trials = []
    for workload in WORKLOADS + [RECORDED]:
        if options.names and not any(name in workload.name for name in options.names):
            continue
        commands = recorder_commands(tools, not options.no_peers) if workload is RECORDED else \
            tracer_commands(tools, systemtap, workload, not options.no_peers)
        trials += [(workload, tool, command) for tool, command in commands.items()]
    run_all(tools, [command for _, _, command in trials], options.native)

    costs = {}
    for number, (workload, tool, _) in enumerate(trials):
        seen = workload.counted(read(f"{number}.seen"))
        if time_of(number) is None or seen < workload.calls:
            print(f"{workload.name}: {tool} saw {seen} of {workload.calls} events, and is left out")
            print(read(f"{number}.time"))
        else:
            added = time_of(number) - time_of(workload.load)
            costs.setdefault(workload.name, {})[tool] = added / EVENTS_A_CALL.get(tool, 1)
    rows = []
    for workload in WORKLOADS + [RECORDED]:
        peers = costs.get(workload.name, {})
        ours = peers.pop("Tapwright", None)
        if ours is not None:
            rows.append([workload.name, f"{ours:.0f}", str(not options.native and workload.target or ""),
                         ", ".join(f"{tool} {cost:.0f}" for tool, cost in peers.items()),
                         f"{ours / min(peers.values()):.2f}" if peers else ""])
    unit = "Nanoseconds" if options.native else "Instructions"
    print(f"\n{unit} added to each call; the system call alone takes {time_of('load'):.0f}")
    print_table(["Workload", "Tapwright", "Target", "Peers", "Ratio to the best peer"], rows)
