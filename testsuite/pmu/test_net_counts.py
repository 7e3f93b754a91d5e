# SPDX-License-Identifier: GPL-2.0-or-later
"""Net counts of known functions, for each kind of hook, in guests whose clock counts instructions."""
import json
import pathlib
import re

from harness import arm64
from harness.toolbox import columns, keep_sample
from harness.tools import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"
SHORT, OUTER = 2 * 50 + 2, 10 * (2 * 50 + 2 + 3) + 2 * 1000 + 6  # the loops, with their calls and returns
NESTED_UPROBES_ERROR = 12  # for each probed call inside another, as doc/stopwatch.md says
COMMON = """global nets
    probe pmc.watch("w").events("%s") {}
    function start() { pmc_startwatch("w") }
    function stop(name) { if (pmc_stopwatch("w")) nets[name] <<< pmc_net("w", pmc_event("w", 0)) }
    probe end { foreach (name in nets) printdln(" ", name, @percentile(nets[name], 50)) }
"""


def check(result, wanted):
    found = [(name, int(count)) for name, count in map(str.split, expect(result).stdout.splitlines())]
    assert sorted(name for name, _ in found) == sorted(wanted), result
    wrong = [(name, count) for name, count in found if abs(count - wanted[name]) > max(30, wanted[name] / 20)]
    assert not wrong, (wrong, wanted, found)


def in_the_kernel(t, event):
    known = t.kernel_module("twknown", DATA / "known", "obj-m := twknown.o\nccflags-y := -g -I$(src)\n")
    both = f'module("{known}").function("twknown_{{short,outer}}")'
    scripts = [
        f'probe {both}.call {{ start() }} probe {both}.return {{ stop("entry." . ppfunc()) }}',
        f'probe {both}.return {{ if (@entry(start() + 1)) stop("saved." . ppfunc()) }}'.replace("start() + 1",
                                                                                                "begun()")
        + " function begun() { start(); return 1 }",
        f'probe {both}.call {{ if (registers_valid() && sprint_regs() != "") start() }}'
        f'probe {both}.return {{ stop("kprobe." . ppfunc()) }}',
        f'probe module("{known}").trace("twknown_mark") {{ if ($begins) start() else stop("tracepoint") }}',
    ]
    run = "echo 1 >/sys/module/twknown/parameters/run"
    runs = [quote("staprun", t.module("-e", COMMON % event + script), "-c", run) for script in scripts]
    check((yield "insmod twknown.ko && " + " && ".join(runs) + "; rmmod twknown"),
          {"tracepoint": SHORT, **{f"{kind}.twknown_{name}": length for kind in ("entry", "saved", "kprobe")
                                   for name, length in (("short", SHORT), ("outer", OUTER))}})


def in_a_program(t, event):
    program = t.compile(DATA / "known.c", "-idirafter", "/usr/include/x86_64-linux-gnu")
    both = f'process("{program}").function("{{leaf,outer}}")'
    module = t.module("-e", COMMON % event + f"""
        probe {both}.call, process("{program}").mark("begin"), syscall.getppid {{ start() }}
        probe {both}.return {{ stop(ppfunc()) }}
        probe process("{program}").mark("end") {{ stop("marked") }}
        probe syscall.getppid.return {{ stop("getppid") }}""")
    result = yield f"./known >length && staprun {quote(module)} -c './known >/dev/null'"
    check(result, {"leaf": SHORT, "outer": OUTER, "marked": SHORT,
                   "getppid": int((t.folder / "length").read_text().split()[1])})


@options(guest=["-i"], x86_only=True, stock_only=True, slow=True, in_matrix=True)
def test_kernel_hooks(t):
    yield from in_the_kernel(t, "cpu-clock")


@options(guest=["-i"], x86_only=True)
def test_user_hooks(t):
    yield from in_a_program(t, "cpu-clock")


on_the_pmu = options(kernels=[arm64.release()], guest=["-i"], slow=True)


@on_the_pmu
def test_kernel_hooks_on_a_pmu(t):
    yield from in_the_kernel(t, "instructions")


@on_the_pmu
def test_user_hooks_on_a_pmu(t):
    yield from in_a_program(t, "instructions")


def tool(t, name, *arguments):
    """Its events, and its text."""
    t.compile(DATA / "known.c", "-idirafter", "/usr/include/x86_64-linux-gnu")
    command = quote("staprun", t.module("-c", "./known", "--example", name, *arguments), "-c", "./known >/dev/null")
    result = expect((yield f"{command} json=1 && {command} >sample.txt"))
    keep_sample(name, (t.folder / "sample.txt").read_text())
    return [json.loads(line) for line in result.stdout.splitlines()]


@on_the_pmu
def test_pmc_stat(t):
    """One call in twenty is longer. In QEMU each instruction takes a cycle, and no branch is counted."""
    rows = yield from tool(t, "pmc-stat", 'process.function("{leaf,outer}")', "ipc")
    (calls, median, highest), = columns(rows, "calls", "median", "p99", function="outer", counter="instructions")
    assert calls == 20 and abs(median - OUTER) < OUTER / 20, rows
    assert highest > OUTER + 20 * (SHORT + 3) - 30 * NESTED_UPROBES_ERROR, rows
    assert all(0.9 < float(value) < 1.1 for value in columns(rows, "value", figure="instructions per cycle")), rows
    costly = next(row for row in rows if row["event"] == "costly")
    assert (costly["of"], costly["arguments"]) == ("outer", "calls=0x1e") and ";main;" in costly["stack"] + ";", costly


@options(guest=["-i"], x86_only=True, slow=True)
def test_pmc_stat_between_markers(t):
    t.compile(DATA / "known.c")
    module = t.module("-c", "./known", "--example", "pmc-stat", 'process.mark("begin")', "os,ipc",
                      'process.mark("end")')
    result = expect((yield quote("staprun", module, "json=1", "-c", "./known >/dev/null")),
                    stderr="cannot count 'instructions', which is left out")
    rows = list(map(json.loads, result.stdout.splitlines()))
    (calls, median), = columns(rows, "calls", "median", counter="cpu-clock")
    assert calls == 20 and abs(median - SHORT) <= 30, rows
    assert columns(rows, "counter") == ["cpu-clock", "page-faults", "context-switches"], rows


@on_the_pmu
def test_pmc_graph(t):
    rows = yield from tool(t, "pmc-graph", 'process.function("{leaf,outer,marked}")', "instructions:u")
    assert columns(rows, "function", "calls") == [("marked", 20), ("outer", 20), ("  leaf", 220)], rows
    assert abs(rows[2]["own"] - 220 * SHORT) < 220 * 5 and rows[1]["total"] == rows[1]["own"] + rows[2]["total"], rows
    assert abs(rows[1]["own"] - 20 * (OUTER - 10 * SHORT)) < 2000, rows


@options(guest=["-i"], x86_only=True, slow=True)
def test_a_flame_graph_of_a_counter(t):
    t.compile(DATA / "known.c")
    module = t.module("-c", "./known", "--example", "pmc-graph", 'process.function("{leaf,outer}")', "cpu-clock",
                      "flame")
    command = quote("staprun", module, "-c", "./known >/dev/null")
    text = expect((yield f"{command} && {command} -o graph.svg")).stdout
    assert 0.7 < int(re.search(r"^known;outer;leaf (\d+)$", text, re.M)[1]) / (220 * SHORT) < 3, text  # with ticks
    assert re.search(r"(?s)^<\?xml.*leaf", (t.folder / "graph.svg").read_text())


@on_the_pmu
def test_pmc_check(t):
    result = expect((yield quote("staprun", t.module("--example", "pmc-check"))))
    keep_sample("pmc-check", result.stdout)
    assert re.search(r"0 +instructions +200000 +(200000|19\d{4}|20\d{4}) +right", result.stdout), result
