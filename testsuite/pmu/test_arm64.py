"""Hardware counters, on QEMU's ARMv8 PMU, where each instruction takes one cycle."""
import pathlib
import re

from harness import arm64
from harness.tools import SOURCE, expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"
on_the_pmu = options(kernels=[arm64.release()], guest=["-i"])
MARKS = '''probe kernel.trace("sys_enter") {
    if ($id == 1000) pmc_startwatch("w")
    if ($id == 1001) {
        pmc_stopwatch("w")
        for (i = 0; (event = pmc_event("w", i)) != ""; i++) printf("%d ", pmc_elapsed("w", event))
        println("")
    }
}'''


def table(result):
    return [[int(word) for word in line.split()] for line in expect(result).stdout.splitlines()]


@on_the_pmu
def test_exact_instructions(t):
    """Counting user mode alone leaves interrupts out. staprun encodes the last name."""
    module = t.module("-e", 'probe pmc.watch("w").events("instructions:u,r08:u,INST_RETIRED:u,cycles:u") {}' + MARKS)
    rounds = [1000, 1001, 50000, 30000000]
    rows = table((yield quote("staprun", "-c", quote(t.compile(DATA / "loop.c", "-Wl,-z,now"), *rounds), module)))
    assert [[count - first for count, first in zip(row, rows[0])] for row in rows] == \
        [[2 * (n - rounds[0])] * 4 for n in rounds], rows


@on_the_pmu
def test_beside_a_rival(t):
    module = t.module("-e", '''
        probe pmc.watch("w").events("instructions,context-switches"), pmc.watch("all").events("instructions").percpu {}
        probe kernel.trace("sys_enter") { if ($id == 1000) pmc_startwatch("all") }''' + MARKS + '''
        probe kernel.trace("sys_enter") {
            if ($id == 1001 && pmc_stopwatch("all")) println(pmc_elapsed("all", "instructions"))
        }''')
    (own, switches), (everything,) = table(
        (yield quote("staprun", "-c", quote(t.compile(DATA / "loop.c"), "rival", 50000000), module)))
    assert 100000000 <= own <= 101000000 and switches >= 3 and everything > 1.7 * own, (own, switches, everything)


@options(kernels=[arm64.release()], guest=["-i"], slow=True)
def test_counts_past_32_bits(t):
    module = t.module("-e", 'probe pmc.watch("w").events("instructions") {}' + MARKS)
    (count,), = table((yield quote("staprun", "-c", quote(t.compile(DATA / "loop.c"), 2200000000), module)))
    assert 4400000000 <= count <= 4444000000, count


@on_the_pmu
def test_too_many_counters(t):
    """A Cortex-A57 has six, and one for cycles. Before version 6, QEMU gave it four."""
    first_left = "instructions:u" if "version 5." in t.run("qemu-system-aarch64", "--version").stdout else "r00"
    events = "r08,r08:u,r08:k,instructions,instructions:u,instructions:k,r00,r00:u"
    module = t.module("-e", f'probe pmc.watch("w").events("{events}") {{ println("ran") }}')
    expect((yield quote("staprun", "--timeout", 1, module)), "", 1,
           f"too many counters: CPU 0 has none left for '{first_left}'.*; these fit: r08,r08:u,r08:k,instructions")


@on_the_pmu
def test_sampling(t):
    """QEMU may miss an overflow until the next tick, except the cycle counter's, so one period is longer."""
    module = t.module("-e", '''
        global named, generic
        probe pmc.sample("INST_RETIRED:u").period(10000000) { if (pid() == target()) named++ }
        probe perf.hw.cpu_cycles.sample(2000000) { if (pid() == target()) generic++ }
        probe end { printdln(" ", named, generic) }''')
    (named, generic), = table((yield quote("staprun", "-c", quote(t.compile(DATA / "loop.c"), 50000000), module)))
    assert 9 <= named <= 10 and 49 <= generic <= 56, (named, generic)


@on_the_pmu
def test_example_ipc(t):
    """getppid() is a few dozen instructions, and the probes around it are far more."""
    module = t.module(SOURCE / "examples/pmc-ipc.stp", 'kernel.function("__arm64_sys_getppid")')
    text = expect((yield quote("staprun", "-c", "sh -c 'sh -c :; sh -c :; :'", module))).stdout
    least, cost = map(int, re.search(r"^instructions +(\d+) +\d+ +\d+ +(\d+)", text, re.M).groups())
    assert "3 calls" in text and 0 < least - cost < cost / 2, text
    assert 0.9 < float(re.search(r"instructions per cycle: (\S+)", text)[1]) < 1.1, text


@on_the_pmu
def test_example_tracepoint(t):
    module = t.module(SOURCE / "examples/pmc-tracepoint.stp", "sys_enter", "instructions:u")
    text = expect((yield quote("staprun", "-c", quote(t.compile(DATA / "loop.c"), 500000), module))).stdout
    steps = [int(step) for step in re.findall(r"instructions:u=\d+ \(\+(\d+)\)", text)]
    assert sum(1000000 <= step < 1000100 for step in steps) == 1, text


@on_the_pmu
def test_example_profile(t):
    module = t.module(SOURCE / "examples/pmc-profile.stp", "cycles", 1000000)
    text = expect((yield quote("staprun", "-c", quote(t.compile(DATA / "loop.c"), 50000000), module))).stdout
    samples, program, place = text.splitlines()[1].split()[1:4]
    assert 98 <= int(samples) <= 102 and (program, place) == ("loop", "[user]"), text
