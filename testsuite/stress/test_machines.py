# SPDX-License-Identifier: GPL-2.0-or-later
"""Memory follows the CPUs that are online, from their own nodes; and those that come later are covered."""
import pathlib

from harness import expect, options, quote
from harness.modes import PLUG, UNPLUG

DATA = pathlib.Path(__file__).parent / "data"
TWO_NODES = ["-c", "16", "-m", "1024", "-k", "maxcpus=1", "-q", "-m", "-q", "2048M", "-q", "-smp", "-q", "16,sockets=2",
             "-q", "-object", "-q", "memory-backend-memfd,id=second,size=1024M,share=on",
             "-q", "-numa", "-q", "node,memdev=second,cpus=8-15"]
FREE_KIB = """awk '/^(MemFree|Cached):/ { kib += $2 } /^Shmem:/ { kib -= $2 } $1 == "count:" { kib += 4 * $2 }
                   END { print kib }' /proc/meminfo /proc/zoneinfo"""
SECOND_NODE_FREE_KIB = """awk '/^Node/ { on = $2 == "1," } on && /pages free/ { kib += 4 * $3 }
                               on && $1 == "count:" { kib += 4 * $2 } END { print kib }' /proc/zoneinfo"""


@options(guest=["-c", "1", "-q", "-smp", "-q", "1,maxcpus=128"], kernels=["6.1"], slow=True, x86_only=True)
def test_128_possible_cpus(t):
    timer = t.module("-e", 'probe timer.s(1000) { println("tick") }')
    histograms = t.module("-e", """global times
        probe kernel.function("vfs_read").return { times[execname()] <<< gettimeofday_us() - @entry(gettimeofday_us()) }
        probe timer.s(1000) { foreach (name in times) print(@hist_log(times[name])) }""")
    result = yield f"staprun -V >/dev/null; cat /sys/devices/system/cpu/possible; {FREE_KIB}; " + \
        "; ".join(quote("staprun", module, "-c", FREE_KIB) for module in (timer, histograms))
    possible, before, *during = expect(result).stdout.split()
    assert possible == "0-127" and all(int(before) - int(each) < 16 << 10 for each in during), result


@options(guest=TWO_NODES, slow=True, x86_only=True, stock_only=True, timeout=600)
def test_16_cpus_on_two_nodes(t):
    """Fifteen come after the start, which is more than a row has slots for."""
    module = t.module("-DSTP_NO_OVERLOAD", "-e", """global all, rows
        probe syscall.getppid {
            if (execname() != "calls") next
            all <<< cpu(); rows["shared"] <<< cpu(); rows[sprint(cpu())] <<< 1
            if (@count(rows[sprint(cpu())]) == 50) warn(sprint("cpu ", cpu()))
        }
        probe end { printdln(" ", @count(all), @sum(all), @count(rows["shared"]), @sum(rows["shared"])) }""")
    load = f"""{SECOND_NODE_FREE_KIB}
        for cpu in $(seq 15); do echo 1 >/sys/devices/system/cpu/cpu$cpu/online; done
        for cpu in $(seq 0 15); do taskset -c $cpu {t.compile(DATA / "calls.c")} 50; done
        {SECOND_NODE_FREE_KIB}"""
    result = expect((yield quote("staprun", "-b", "8", module, "-c", load)))
    before, after, *totals = map(int, result.stdout.split())
    assert totals == [800, 50 * sum(range(16))] * 2, result
    assert result.stderr.splitlines() == [f"WARNING: cpu {cpu}" for cpu in range(16)], result
    assert before - after > 8 * (8 << 10), "the second node's eight buffers are not there"


def test_a_later_cpu_has_every_kind_of_probe(t):
    module = t.module("-e", """global ticks, samples, faults
        probe timer.profile { if (cpu() == 1) ticks++ }
        probe perf.sw.page_faults.sample(1) { if (cpu() == 1) samples++ }
        probe pmc.watch("w").events("page-faults") {}
        probe syscall.getppid { if (execname() == "calls") { pmc_read("w", "page-faults"); faults++ } }
        probe syscall.sync {
            printdln(" ", cpu(), ticks > 0, samples > 0, faults)
            ticks = samples = faults = 0
        }""")
    use = f"{PLUG}; taskset 2 sh -c '{t.compile(DATA / 'calls.c')} 3; sleep 0.1; sync'"
    result = yield f"{UNPLUG}; " + quote("staprun", module, "-c", f"{use}; {UNPLUG}; {use}")
    expect(result, "1 1 1 3\n" * 2)


def test_a_cpu_that_comes_while_nobody_listens(t):
    module = t.module("-e", 'probe syscall.getppid { if (execname() == "calls") println(cpu()) }\n'
                            "probe syscall.sync { exit() }", name="unheard")
    result = yield f"""{UNPLUG}; staprun -L {module}; {PLUG}
        taskset 2 {t.compile(DATA / "calls.c")} 2; sync; staprun -A unheard"""
    expect(result, "1\n1\n")


@options(slow=True, timeout=600)
def test_forty_profilers(t):
    """The kernel has fewer hot-plug callbacks to give."""
    module = t.module("-e", """global n probe begin { println("up") } probe timer.profile.freq.hz(10) { n++ }
        probe syscall.sync { exit() } probe end { println(n > 0) }""")
    result = yield f"""for i in $(seq 40); do staprun {module} >/tmp/profiler$i 2>&1 & done
        until [ $(grep -l . /tmp/profiler* | wc -l) = 40 ]; do sleep 1; done
        sleep 1; sync; wait; cat /tmp/profiler*"""
    expect(result, "up\n1\n" * 40)


@options(guest=["-q", "-device", "-q", "pci-testdev"], slow=True, in_matrix=True)
def test_a_device_that_a_process_has_mapped_is_not_read(t):
    module = t.module("-w", "-e", """probe syscall.faccessat {
        if (execname() != "map_device" || int_arg(3) != 0100) next
        try { println(user_char_error(pointer_arg(2))) } catch { println("refused") } }""")
    device = "$(dirname $(grep -l 0x0005 /sys/bus/pci/devices/*/device))"
    program = t.compile(DATA / "map_device.c")
    result = yield f'echo 1 >{device}/enable; staprun {module} -c "{program} {device}/resource0"'
    expect(result, f"refused\n{ord('/')}\n")
