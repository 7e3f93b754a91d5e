# SPDX-License-Identifier: GPL-2.0-or-later
"""Handlers in every context, and targets that come and go."""
import pathlib
import random
import re

from harness import expect, options, quote
from harness.modes import in_parallel, session

DATA = pathlib.Path(__file__).parent / "data"
LOAD = "ls -lR /usr/include/linux >/dev/null & cat /proc/[0-9]*/stat >/dev/null 2>&1; sleep 0.1; wait"
TOOLS = "/run/guest/bin"
BATCHES = ["[a-d]*", "[e-k]*", "[l-r]*", "[s-z]*", "_*", "[A-Z]*"]


def skipped(result):
    return sum(map(int, re.findall(r"(\d+) probe hit\(s\) were skipped", result.stderr)))


@options(x86_only=True)
def test_task_interrupt_idle_and_nmi_share_globals(t):
    nmis = 300
    module = t.module("-DSTP_NO_OVERLOAD", "-DMAXTRYLOCK=100000", "-e", """
        global left, right, torn, hits, stats
        function share(context) {
            left++; hits[context]++; stats[context] <<< strlen(backtrace())
            if (left != ++right) torn++
        }
        probe kernel.trace("sys_enter") { share("task") }
        probe timer.profile { share(tid() ? "interrupt" : "idle") }
        probe kernel.trace("nmi_handler") { if ($handled) share("nmi") }
        probe end {
            foreach (context in hits) { total += hits[context]; torn += hits[context] != @count(stats[context]) }
            printdln(" ", torn, total == left, hits["task"] > 0, hits["interrupt"] > 0, hits["idle"] > 0, hits["nmi"])
        }""")
    send = f"taskset 1 sh -c 'echo {nmis // 2} >/sys/module/twnmi/parameters/send'"
    load = f"{send}; taskset 2 dd if=/dev/zero of=/dev/null bs=1 count=2000 status=none & {send}; wait"
    result = yield f"{TOOLS}/insmod {t.kernel_module('twnmi', DATA / 'modules')} && " + \
        session(t, module, load=load) + f" && {TOOLS}/rmmod twnmi"
    *checks, seen = map(int, expect(result).stdout.split())
    assert checks == [0, 1, 1, 1, 1] and 0 < seen <= nmis <= seen + skipped(result), result


@options(x86_only=True, slow=True, in_matrix=True, stock_only=True)
def test_recursion_stops_before_an_nmi_s_stack_ends(t):
    module = t.module("-DMAXNESTING=100000", "-DMAXACTION=10000000", "-DSTP_NO_OVERLOAD", "-e", """
        global depth
        function f(n) { depth = n; return strlen(symname(n)) + f(n + 1) }
        probe kernel.trace("nmi_handler") { try { f(0) } catch (message) { println(depth > 5, message); exit() } }""")
    result = yield f"{TOOLS}/insmod {t.kernel_module('twnmi', DATA / 'modules')} && " + \
        quote("staprun", module, "-c", "echo 1 >/sys/module/twnmi/parameters/send") + f" && {TOOLS}/rmmod twnmi"
    assert expect(result).stdout.startswith("1the kernel's stack has no room"), result


def storm_module(t):
    storm = t.compile(DATA / "storm.c")
    return storm, t.module("-DSTP_NO_OVERLOAD", "-DMAXTRYLOCK=100000", "-e", f"""
        global entered, returned, other
        probe process("{storm}").function("step") {{ entered[$ending] <<< strlen(ubacktrace()) }}
        probe process("{storm}").function("step").return {{ returned <<< @entry($ending) }}
        probe process("{storm}").{{begin,end,thread.begin,thread.end,syscall}} {{ other <<< 1 }}
        probe end {{
            foreach (ending+ in entered) print(@count(entered[ending]), " ")
            printdln(" ", @count(returned), @sum(returned), @count(other) > 0)
        }}""")


def process_storm(t, rounds):
    storm, module = storm_module(t)
    expect((yield session(t, module, load=quote(storm, rounds))), f"{rounds} " * 5 + "0 1\n")


def test_processes_fork_exec_and_exit(t):
    yield from process_storm(t, 8)


@options(slow=True, timeout=1200)
def test_many_processes(t):
    yield from process_storm(t, 400)


def test_processes_with_no_memory_map_exit(t):
    """Each takes the map's lock a 512th time as it exits, and the runtime keeps that one until the next tick."""
    children = 30
    module = t.module("-w", "-DSTP_NO_OVERLOAD", "-e", """
        global n
        probe kernel.function("do_exit"), syscall.getppid { if (execname() == "vanish") n <<< strlen(ubacktrace()) }
        probe end { println(@count(n)) }""")
    command = quote("taskset", 1, t.compile(DATA / "vanish.c"), children, 511)
    result = yield f"echo 0 >/proc/sys/debug/exception-trace; {quote('staprun', module, '-c', command)}"
    expect(result, f"{children}\n{children * 512 + 1}\n")


@options(slow=True, timeout=1200)
def test_sessions_come_and_go_in_a_storm(t):
    storm, module = storm_module(t)
    result = yield f"""
        until [ -e /tmp/calm ]; do {storm} 8; done &
        for i in $(seq 15); do staprun {module} -c 'sleep 0.3' >/dev/null || echo failed; done
        touch /tmp/calm; wait; rm /tmp/calm"""
    expect(result, "")


@options(slow=True, timeout=1200)
def test_a_probed_module_comes_and_goes(t):
    module = t.module("-e", """
        global n
        probe module("dummy").function("dummy_{setup,dev_init,dev_uninit}").{call,return} { n <<< 1 }
        probe end { println(@count(n) > 0) }""")
    cycle = quote("modprobe", "-d", t.kernel_paths()[2] or "/", "dummy", "numdummies=1") + f"; {TOOLS}/rmmod dummy"
    seen = "n=$(cat /tmp/cycles); until [ $(cat /tmp/cycles) -gt $((n + 1)) ]; do sleep 0.1; done"
    result = yield f"""
        echo 0 >/tmp/cycles
        until [ -e /tmp/calm ]; do {cycle}; echo $((i += 1)) >/tmp/next; mv /tmp/next /tmp/cycles; done &
        for i in $(seq 15); do {quote("staprun", module, "-c", seen)}; done
        touch /tmp/calm; wait; rm /tmp/calm"""
    expect(result, "1\n" * 15)


@options(slow=True, timeout=3000)
def test_entry_of_every_function(t):
    script = 'global n probe kernel.function(@1).call { n <<< 1 } probe end { println(@count(n) > 0) }'
    modules = [t.module("-DSTP_NO_OVERLOAD", "-e", script, batch) for batch in BATCHES]
    result = yield " && ".join(session(t, "-w", module, load=LOAD) for module in modules)
    assert expect(result).stdout.startswith("1\n" * 5), result


def return_sample(t, seed, count):
    """Half are any functions, and half are from families that the load is sure to run."""
    def names(pattern):
        listing = expect(t.stap("-l", f'kernel.function("{pattern}").return')).stdout
        return sorted(set(re.findall(r'"([\w.]+)[@"]', listing)))

    chance = random.Random(seed)
    busy = names("{vfs_*,do_*,sched*,__sched*,*rcu*,*irq*,*timer*,_raw_*,*_page*,*switch*,kmem_*}")
    chosen = {"vfs_statx", *chance.sample(names("*"), count // 2), *chance.sample(busy, count // 2)}
    points = ", ".join(f'kernel.function("{name}").return' for name in sorted(chosen))
    (t.folder / "sample.stp").write_text(
        f"global n probe {points} {{ n <<< @entry(cpu()) }} probe end {{ println(@count(n) > 0) }}")
    expect((yield session(t, "-w", t.module("-DSTP_NO_OVERLOAD", "sample.stp"), load=LOAD)), "1\n")


def test_return_of_a_few_functions(t):
    yield from return_sample(t, 1, 20)


@options(slow=True, timeout=3000)
def test_return_of_1000_functions(t):
    yield from return_sample(t, 2, 1000)


@options(slow=True, x86_only=True, since=(5, 18), timeout=3000)
def test_return_of_every_function(t):
    script = 'global n probe kernel.function(@1).return { n <<< 1 } probe end { println(@count(n) > 0) }'
    modules = [t.module("-w", "-DSTP_NO_OVERLOAD", "-e", script, batch) for batch in BATCHES]
    result = yield " && ".join(session(t, "-w", module, load=LOAD) for module in modules)
    assert expect(result).stdout.startswith("1\n" * 5), result


@options(slow=True, timeout=600)
def test_a_long_attach_can_be_interrupted(t):
    """A handler that needs every register needs a kprobe, and those are attached one by one."""
    module = t.module("-e", 'global n probe kernel.function("[a-m]*").call { n <<< addr() } probe begin { println(1) }')
    placed = "grep -c '  k  ' /sys/kernel/debug/kprobes/list"
    result = yield f"staprun -w {module} & until {placed} >/dev/null; do sleep 0.1; done; kill $!; wait $!; {placed}"
    expect(result, "0\n", 1, "interrupted while attaching")


test_parallel_contexts = in_parallel(test_task_interrupt_idle_and_nmi_share_globals)
test_parallel_processes = in_parallel(test_many_processes)
test_parallel_entries = in_parallel(test_entry_of_every_function)
test_parallel_returns = in_parallel(test_return_of_1000_functions)
