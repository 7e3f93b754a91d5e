# SPDX-License-Identifier: GPL-2.0-or-later
"""Return probes attach at once, and follow as many calls as a host has in progress."""
import pathlib

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


def sleepers(t, count):
    module = t.module("-DSTP_NO_OVERLOAD", "-e", """global kernel, system
        probe kernel.function("vfs_read").return, kernel.function("ksys_read").return {
            if (execname() == "sleepers" && tid() != pid()) kernel <<< @entry(tid()) == tid()
        }
        probe syscall.read.return {
            if (execname() == "sleepers" && tid() != pid()) system <<< @entry(sprint(tid())) == sprint(tid())
        }
        probe end { printdln(" ", @sum(kernel), @sum(system)) }""")
    result = yield "sysctl -qw kernel.threads-max=200000 kernel.pid_max=200000; " + \
        quote("staprun", module, "-c", quote(t.compile(DATA / "sleepers.c"), count))
    expect(result, f"{2 * count} {count}\n", 0, r"\A\Z")


@options(slow=True, in_matrix=True, timeout=600)
def test_10000_sleeping_threads(t):
    yield from sleepers(t, 10000)


@options(slow=True, guest=["-m", "4096", "-c", "1"], timeout=1800)
def test_50000_sleeping_threads(t):
    yield from sleepers(t, 50000)


def test_entry_values_of_every_size(t):
    """The last fill an instance."""
    def strings(count):
        return " . ".join(f'@entry(sprint({i}, tid() > 0))' for i in range(count))

    module = t.module("-e", "".join(
        f'probe kernel.function("{name}").return {{ if (execname() == "sync") println({strings(count)}) }}\n'
        for name, count in (("ksys_sync", 1), ("wakeup_flusher_threads", 8))))
    expect((yield quote("staprun", module, "-c", "sync")), "0111213141516171\n01\n")


@options(x86_only=True)
def test_a_function_that_another_tracer_s_breakpoint_calls(t):
    """The kernel has yet to step over that breakpoint, and must not forget it."""
    module = t.module("-w", "-e", """global n
        probe kernel.function("ring_buffer_{lock_reserve,event_data}").return ?,
              kernel.function("trace_event_buffer_{reserve,commit}").return ?,
              kernel.function("{perf_tp_event,event_triggers_call,vfs_read}").return ? { n++ }
        probe end { println(n > 0) }""")
    result = yield f"""cd /sys/kernel/tracing; echo 0 >/proc/sys/debug/kprobes-optimization
        for offset in $(seq 5 24); do echo p:twstep vfs_read+$offset >>kprobe_events && break; done 2>/dev/null
        echo 'stacktrace if common_pid == 0' >events/kprobes/twstep/trigger; echo 1 >events/kprobes/twstep/enable
        staprun {module} -c 'cat /proc/version >/dev/null'
        echo 0 >events/kprobes/twstep/enable; echo '!stacktrace' >events/kprobes/twstep/trigger
        echo -:twstep >>kprobe_events; echo 1 >/proc/sys/debug/kprobes-optimization"""
    expect(result, "1\n")


@options(guest=["-i"], slow=True, in_matrix=True, x86_only=True, stock_only=True, since=(5, 18), timeout=600)
def test_attaching_is_as_quick_as_function_graph(t):
    def module(*functions):
        points = ", ".join(f'kernel.function("{name}").return' for name in functions)
        return t.module("--debuginfo=btf", "-e", f"global n probe {points} {{ n++ }} probe end {{ println(n > 0) }}")

    one, many = module("vfs_read"), module("vfs_read", "ext4_*")
    result = yield f"""now='date +%s%3N'
        cp {one} /tmp/one.ko; cp {many} /tmp/many.ko; cp $(command -v staprun) /tmp; PATH=/tmp:$PATH
        for module in /tmp/one.ko /tmp/one.ko /tmp/many.ko; do $now; staprun $module -c "$now"; done
        cd /sys/kernel/tracing; $now
        echo 'ext4_*' >set_ftrace_filter && echo function_graph >current_tracer; $now
        wc -l <set_ftrace_filter; echo nop >current_tracer; echo >set_ftrace_filter"""
    *_, a, b, _, c, d, fired, e, f, functions = map(int, expect(result).stdout.split())
    assert fired and functions > 500 and (d - c) - (b - a) <= 3 * (f - e), result
