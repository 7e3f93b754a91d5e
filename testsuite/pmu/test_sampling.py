"""Profiling, with software events."""
import pathlib
import re

from harness.tools import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


@options(two_cpus=True)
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


@options(slow=True, x86_only=True)
def test_handlers_in_an_nmi(t):
    """No guest has a PMU that raises NMIs, so the event is a tracepoint that is hit in one."""
    number = expect(t.run("stap-vm", "-r", t.kernel, "--", "sh", "-c", "mount -t tracefs none /sys/kernel/tracing; "
                          "cat /sys/kernel/tracing/events/nmi/nmi_handler/id")).stdout.strip()
    t.compile(DATA / "../../user/data/host.c")
    module = t.module("-g", "-DSTP_NO_OVERLOAD", DATA / "nmi.stp", number)
    result = expect((yield quote("staprun", module, "-c", "taskset -c 1 ./host profile")))
    samples = result.stdout.count("sample\n")
    whole = re.findall(r"^stack _start;.*;main;spin\S* (\d+)$", result.stdout, re.M)
    assert f"outside 0 faults {2 * samples}\n" in result.stdout and sum(map(int, whole)) > 20, result
