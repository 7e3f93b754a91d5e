# SPDX-License-Identifier: GPL-2.0-or-later
"""Starting and stopping under adverse conditions."""
import re

from harness import expect, options, quote
from harness.memory import KERNEL_MEMORY
from harness.modes import PLUG, UNPLUG, in_parallel, session

BUSY = """
    global n, names
    probe kernel.function("vfs_read"), kernel.trace("sched_switch"), timer.ms(1) { n <<< 1; names[cpu()]++ }
    probe kernel.function("vfs_write").return { n <<< @entry(tid()) }
    probe begin { println("begin") }
    probe end { println(@count(n) > 0, [0] in names || [1] in names) }"""
SETTLED_MEMORY = f"sync; echo 3 >/proc/sys/vm/drop_caches; sleep 2; {KERNEL_MEMORY}"


def cycles(t, count):
    load = "taskset 2 cat /proc/self/stat & sleep 0.02; wait"
    run = session(t, t.module("-e", BUSY), load=load) + " >/dev/null || exit"
    result = expect((yield f"for i in 1 2 3; do {run}; done; {SETTLED_MEMORY}\n"
                           f"for i in $(seq {count}); do {run}; done; {SETTLED_MEMORY}"))
    before, after = map(int, result.stdout.split())
    assert after - before < 2048, f"the kernel grew by {after - before} KiB"


@options(slow=True, in_matrix=True)
def test_a_few_cycles(t):
    yield from cycles(t, 3)


@options(slow=True, timeout=3000)
def test_500_cycles(t):
    yield from cycles(t, 500)


@options(slow=True, timeout=600)
def test_forty_sessions(t):
    """Each also has what user stacks and raise() keep for each CPU."""
    module = t.module("-e", """probe begin { println("up") }
        probe syscall.sync { if (pid() == 1) { print_ubacktrace(); raise(0) } exit() }
        probe end { println("down") }""", "-g")
    result = yield f"""for i in $(seq 40); do staprun {module} >/tmp/many$i 2>&1 & done
        until [ $(grep -l . /tmp/many* | wc -l) = 40 ]; do sleep 1; done
        sync; wait; cat /tmp/many*"""
    expect(result, "up\ndown\n" * 40)


def test_eight_sessions(t):
    module = t.module("-e", BUSY)
    result = yield f"for i in $(seq 8); do staprun {module} -c 'sleep 1' >/tmp/copy$i & done; wait; cat /tmp/copy?"
    expect(result, "begin\n11\n" * 8)


def test_cpu_hot_plug(t):
    command = f"{PLUG}; taskset 2 cat /proc/self/stat >/dev/null; {UNPLUG}; {PLUG}"
    result = yield f"{UNPLUG}; " + quote("staprun", t.module("-e", BUSY), "-c", command)
    expect(result, "begin\n11\n")


def test_probes_on_what_the_runtime_calls(t):
    module = t.module("-DSTP_NO_OVERLOAD", "-e", """
        global n
        probe kernel.function("{vsnprintf,irq_work_queue,copy_from_user_nofault,copy_from_kernel_nofault*}") ?,
              kernel.function("{hrtimer_forward,__wake_up,schedule_timeout,migrate_disable,vfs_read}") {
            n <<< strlen(user_string(8, "bad") . kernel_string(task_current(), "bad"))
            try { error("caught") } catch { }
        }
        probe timer.ms(10) { print("") }
        probe end { println(@count(n) > 0) }""")
    expect((yield session(t, module, load="sleep 0.2")), "1\n", 0, "skipped: they came while a handler")


def test_stalled_reader_loses_only_what_it_counts(t):
    module = t.module("-DSTP_NO_OVERLOAD", "-e", """
        global n
        probe kernel.function("vfs_read") { if (execname() == "dd") printf("%d %s\\n", n++, "%s") }
        probe end { warn(sprint("wrote ", n)) }""".replace('"%s")', '"' + "x" * 400 + '")'))
    dd = "dd if=/dev/zero of=/dev/null bs=1 count=10000 status=none; touch /tmp/stalled"
    result = yield quote("staprun", module, "-c", dd) + " | { until [ -e /tmp/stalled ]; do sleep 0.1; done; wc -l; }"
    wrote, lost = (int(re.search(pattern, expect(result).stderr)[1]) for pattern in (r"wrote (\d+)", r"(\d+) output"))
    assert lost > 0 and int(result.stdout) + lost == wrote, result


def test_a_second_signal_gives_up_on_a_stalled_reader(t):
    module = t.module("-e", """
        probe begin { warn("begun") }
        probe end { warn("ending"); for (i = 0; i < 3000; i++) printf("%499d\\n", i) }""", name="stalled")
    result = yield f"""
        mkfifo /tmp/unread; sleep 1000 </tmp/unread & reader=$!
        staprun {module} >/tmp/unread 2>/tmp/said &
        for stage in begun ending; do until grep -q $stage /tmp/said; do sleep 0.1; done; kill $!; done
        wait $!; echo $?; kill $reader; cat /tmp/said >&2"""
    expect(result, "1\n", 0, r"the last 14\d{5} bytes of output were dropped")


@options(each_kernel=True)
def test_too_much_memory_is_refused(t):
    huge = t.module("-e", 'global a[1000000000] probe oneshot { a["x"] = 1; println("ran") }')
    capped = t.module("-DSTP_MAXMEMORY=2000", "-e", 'probe oneshot { println("ran") }')
    expect((yield f"staprun {huge} || staprun {capped}"), "", 1, ["global 'a'.*can spare", "over STP_MAXMEMORY"])


def test_passes_over_a_large_array_spend_the_budget(t):
    module = t.module("-DMAXACTION_INTERRUPTIBLE=1000000", "-DSTP_NO_OVERLOAD", "-e", """
        global a[100000], rounds
        function has(key) { return [*, key] in a }
        probe begin { for (i = 0; i < 100000; i++) a[i, 0] = i }
        probe timer.ms(1) { while (!has(1)) rounds++ }
        probe error { println(rounds > 2 && rounds * 100000 * 20 < 50000000) }""")
    expect((yield quote("staprun", module)), "1\n", 1, "MAXACTION exceeded")


def test_calls_that_multiply_with_no_loop_spend_the_budget(t):
    """8 to the 12th calls, shallow enough for an interrupt's stack with KASAN's larger frames."""
    calls = "".join(f"function f{i}() {{ return {' + '.join([f'f{i + 1}()'] * 8)} }}\n" for i in range(12))
    module = t.module("-e", calls + "global n function f12() { return n++ } probe timer.ms(1) { println(f0()) }")
    expect((yield quote("staprun", module)), "", 1, "MAXACTION exceeded")


def test_a_thousand_fast_timers_can_be_stopped(t):
    timers = ", ".join(f"timer.ns({100000 + i})" for i in range(1000))
    module = t.module("-e", f"global n probe {timers} {{ if (++n == 20000) exit() }}\n"
                            "probe end { println(n >= 20000) }")
    expect((yield quote("staprun", module)), "1\n")


test_parallel_cycles = in_parallel(test_500_cycles)
test_parallel_sessions = in_parallel(test_eight_sessions)
test_parallel_hot_plug = in_parallel(test_cpu_hot_plug)
test_parallel_probes_on_the_runtime = in_parallel(test_probes_on_what_the_runtime_calls)
