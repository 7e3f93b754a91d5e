# SPDX-License-Identifier: GPL-2.0-or-later
"""What one probe hit adds to a call."""
import dataclasses
import pathlib
import re

from harness import quote
from machine import run_script, written
from tables import print_table

HERE = pathlib.Path(__file__).parent
CALLS = 20000
# Enough to fill every tool's buffer more than once.
WRITTEN_CALLS = 150000


def largest_number(text):
    return max(map(int, re.findall(r"(?:^|\s)(\d+)$", text, re.M)), default=0)


def histogram_total(text):
    ours = re.findall(r"\|[@ ]+ (\d+)$", text, re.M)
    return sum(map(int, ours or re.findall(r"^\[.*?[\])] +(\d+) \|", text, re.M)))


@dataclasses.dataclass
class Workload:
    name: str
    target: int = None
    bpftrace: str = ""
    counted: callable = largest_number
    load: str = "load"
    in_systemtap: bool = True
    writes: bool = False  # its reader may go on after the load's own clock has stopped

    def sizes(self):
        return (WRITTEN_CALLS, 2 * WRITTEN_CALLS) if self.writes else (CALLS,)


@dataclasses.dataclass
class Trial:
    """The command traces $load, and leaves its output in $out; the tally then puts a count there."""
    workload: Workload
    tool: str
    command: str
    tally: str = ":"


FUNCTION = "__task_pid_nr_ns"
LATENCY = f"fentry:{FUNCTION} {{ @t[tid] = nsecs }} " \
          f"fexit:{FUNCTION} {{ $t = @t[tid]; if ($t) {{ @h = hist(nsecs - $t); $_ = delete(@t, tid); }} }}"
BY_NUMBER = "rawtracepoint:sys_enter { @n[arg1] = count() }"
PRINTED = Workload("print", 550, r'rawtracepoint:sys_enter /arg1 == 110/ { printf("%d %d\n", pid, arg1) }', writes=True)
WITH_FIELDS = Workload("fields", in_systemtap=False, writes=True)
RECORDED = Workload("print, recorded", 280, writes=True)
TRACED = [
    Workload("count", 85, f"fentry:{FUNCTION} {{ @n = count() }}"),
    Workload("count-by-name", 150, f"fentry:{FUNCTION} {{ @n[comm] = count() }}"),
    Workload("latency-entry", 560, LATENCY, histogram_total),
    Workload("latency-array", 700, LATENCY, histogram_total),
    Workload("tracepoint", 125, BY_NUMBER),
    Workload("all-syscalls", 150, BY_NUMBER),
    Workload("kernel-stack", None, f"fentry:{FUNCTION} {{ @n[kstack(raw)] = count() }}"),
    Workload("stopwatch", in_systemtap=False),
    Workload("uprobe", 1640, "uprobe:./user_load:probed { @n = count() }", load="user_load"),
    Workload("user-return", None, "uretprobe:./user_load:probed { @n = count() }", load="user_load"),
    # bpftrace needs frame pointers, which the load lacks.
    Workload("user-stack", 3500, load="user_load"),
    PRINTED,
]


def tracers(tools, peers, workload):
    script = HERE / f"{workload.name}.stp"
    tally = "grep -c ' 110$' $out >$out.count; mv $out.count $out" if workload.writes else ":"
    commands = {"Tapwright": quote("staprun", tools.module(script))}
    if peers and peers.can_build and workload.in_systemtap:
        name = "peer_" + workload.name.replace("-", "_")
        # With a smaller buffer, each peer drops some of what print writes.
        built = peers.stap("-p4", "-w", "-m", name, "-DSTP_NO_OVERLOAD", *["--ldd"] * ("user-" in workload.name),
                           *["-s", 64] * workload.writes, script)
        if built.status:
            print(f"{workload.name}: SystemTap cannot build it: {built.stderr[-300:]}")
        else:
            commands["SystemTap"] = quote(peers.staprun, *["-b", 64] * workload.writes, f"./{name}.ko")
    if peers and workload.bpftrace:
        commands["bpftrace"] = "BPFTRACE_PERF_RB_PAGES=4096 " + quote(peers.bpftrace, "-B", "full", "-e",
                                                                      workload.bpftrace)
    return [Trial(workload, tool, f'{command} -c "$load" -o $out', tally) for tool, command in commands.items()]


def recording(tools, workload, script):
    return Trial(workload, "Tapwright", f'rm -f /tmp/events; staprun {tools.module(HERE / script)} -c "$load" '
                 "--record /tmp/events", "stap-convert --to text /tmp/events -o /tmp/text && wc -l </tmp/text >$out")


def other_recorders():
    """They store the tracepoint's fields."""
    tracing, enable = "/sys/kernel/tracing", "events/raw_syscalls/sys_enter/enable"
    return [
        Trial(WITH_FIELDS, "ftrace", f"""echo 'id == 110' >{tracing}/events/raw_syscalls/sys_enter/filter
            echo 32768 >{tracing}/buffer_size_kb; echo >{tracing}/trace
            echo 1 >{tracing}/{enable}; $load; echo 0 >{tracing}/{enable}
            for cpu in {tracing}/per_cpu/*; do
                /bin/dd if=$cpu/trace_pipe_raw iflag=nonblock bs=4k; done >/tmp/events""",
              f"cat {tracing}/per_cpu/*/stats | grep 'read events' >$out"),
        Trial(WITH_FIELDS, "perf", "perf record -q -N -B -m 8M -o /tmp/perf.data -e raw_syscalls:sys_enter $load",
              "perf report -i /tmp/perf.data --stats | awk '/SAMPLE events/ { print $3 }' >$out; rm /tmp/perf.data")]


def lines_for(number, trial):
    """One that writes is run with two loads. The difference has all its work for each event, and none of its start."""
    for calls in trial.workload.sizes():
        yield f"export out=/tmp/seen load='./{trial.workload.load} {calls}'; : >$out"
        yield f"before=$(busy); {{ {trial.command}\n}} >/tmp/said 2>&1; echo BUSY $(($(busy) - before)) >>/tmp/said"
        yield f"cat /tmp/said >>{number}.said; {trial.tally}; cp $out {number}.{calls}"


def cost_of(tools, number, trial):
    """Of a whole call; None unless it counted every one."""
    said = written(tools, f"{number}.said")
    for calls in trial.workload.sizes():
        seen = trial.workload.counted(written(tools, f"{number}.{calls}"))
        # The load warms up, and the tool's own calls may count.
        if not calls <= seen < calls * 1.5:
            print(f"{trial.workload.name}: {trial.tool} saw {seen} of {calls} events, and is left out\n{said[-600:]}")
            return None
    if trial.workload.writes:
        less, more = map(int, re.findall(r"BUSY (\d+)", said))
        return (more - less) / WRITTEN_CALLS
    return float(re.search(r"COST ([\d.]+)", said)[1])


def measure(tools, peers, options):
    tools.compile(HERE / "load.c", "-static")
    tools.compile(HERE / "user_load.c")
    trials = [trial for workload in TRACED if options.wants(workload.name) for trial in tracers(tools, peers, workload)]
    if options.wants(RECORDED.name):
        trials.append(recording(tools, RECORDED, "print.stp"))
    if options.wants(WITH_FIELDS.name):
        trials += [recording(tools, WITH_FIELDS, "fields.stp"),
                   *(other_recorders() if peers else ())]
    run_script(tools, options.native, ["-i"], ["./load >load.said 2>&1; ./user_load >user_load.said 2>&1", *(
        line for number, trial in enumerate(trials) for line in lines_for(number, trial))])

    alone = {load: float(written(tools, f"{load}.said").split()[1]) for load in ("load", "user_load")}
    costs, rows = {}, []
    for number, trial in enumerate(trials):
        if cost := cost_of(tools, number, trial):
            costs.setdefault(trial.workload.name, {})[trial.tool] = cost - alone[trial.workload.load]
    for workload in (trial.workload for trial in trials if trial.tool == "Tapwright"):
        others = costs.get(workload.name, {})
        assert "Tapwright" in others, f"{workload.name}: Tapwright's count is wrong"
        ours = others.pop("Tapwright")
        rows.append([workload.name, f"{ours:,.0f}", f"{workload.target:,}" if workload.target and
                     not options.native else "",
                     ", ".join(f"{tool} {cost:,.0f}" for tool, cost in others.items()),
                     f"{ours / min(others.values()):.2f}" if others else ""])
    print_table(f"{'Nanoseconds' if options.native else 'Instructions'} added to each call on {tools.kernel}; "
                f"the system call alone takes {alone['load']:.0f}",
                ["Workload", "Tapwright", "Target on 6.1", "Peers", "Ratio to the best peer"], rows)
