"""Profiling, with software events."""
import pathlib

from harness.tools import expect, quote

DATA = pathlib.Path(__file__).parent / "data"


def test_periods_and_processes(t):
    program = t.compile(DATA / "faults.c", "-Wl,-z,now")
    module = t.module("-c", program, "-e", f'''
        global inside, each, tenths, strangers, ticks
        probe kernel.trace("sys_enter") {{ if ($id == 1000 || $id == 1001) inside = $id == 1000 }}
        probe perf.sw.page_faults.sample(1) {{ if (inside && pid() == target()) each++ }}
        probe pmc.sample("minor-faults").period(10).process("{program}") {{ tenths++ }}
        probe perf.type(1).config(2).sample(1).process {{ if (execname() != "faults") strangers++ }}
        probe perf.sw.cpu_clock.hz(200) {{ ticks++ }}
        probe perf.sw.page_faults.process.counter("all") {{ println("a counter's handler ran") }}
        probe kernel.trace("sys_enter") {{ if ($id == 1001) println(@perf("all") > 1200) }}
        probe end {{ printdln(" ", each, tenths >= 118, strangers, ticks > 0) }}''')
    expect((yield quote("staprun", "-c", f"{program} 1000", module)), "1\n1000 1 0 1\n")
