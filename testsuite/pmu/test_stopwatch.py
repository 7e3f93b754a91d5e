"""The stopwatch, with software events."""
import pathlib
import re

from harness.tools import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


def marked(start, stop):
    return f'probe kernel.trace("sys_enter") {{ if ($id == 1000) {{ {start} }} if ($id == 1001) {{ {stop} }} }}'


@options(each_kernel=True, sample=True, two_cpus=True)
def test_faults_follow_the_thread(t):
    program = t.compile(DATA / "faults.c", "-Wl,-z,now")
    module = t.module("-e", '''
        global before
        probe pmc.watch("w").events("page-faults,cpu-migrations,PERF_COUNT_SW_PAGE_FAULTS") { println("ready") }
        probe perf.sw.page_faults.counter("faults") {}
        ''' + marked('before = @perf("faults"); pmc_startwatch("w")', '''
        pmc_stopwatch("w")
        printdln(" ", pmc_elapsed("w", "page-faults"), pmc_net("w", "page-faults"), @perf("faults") - before,
                 pmc_elapsed("w", "PERF_COUNT_SW_PAGE_FAULTS"), pmc_elapsed("w", "cpu-migrations"))'''))
    expect((yield quote("staprun", "-c", f"{program} 2000", module)), "ready\n2000 2000 2000 2000 20\n")


@options(two_cpus=True)
def test_nesting_and_its_limits(t):
    program = t.compile(DATA / "nested.c", "-Wl,-z,now")
    module = t.module("-e", '''
        global quiet
        probe pmc.watch("w").events("page-faults").depth(3).threads(4) {}
        probe end { if (quiet) println(pmc_calls("w")) else pmc_report("w") }
        probe end { if (!quiet) printdln(" ", pmc_max("w", "page-faults"), pmc_total("w", "page-faults")) }
        ''' + marked('pmc_startwatch("w")', '''
        pmc_stopwatch("w")
        if (!quiet) printdln(" ", pmc_depth("w"), pmc_elapsed("w", "page-faults"))'''))
    result = yield "; ".join(quote("staprun", "-c", f"{program} {words}", module, f"quiet={quiet}") + "; echo = $?"
                             for words, quiet in [("3 1", 0), ("1 20", 1), ("4 1", 1), ("1 5 together", 1)])
    assert re.sub(" +", " ", result.stdout) == (
        "2 1\n1 2\n0 3\nw: 3 calls\nevent minimum mean maximum probe cost net mean\npage-faults 1 2 3 0 2\n3 6\n= 0\n"
        "20\n= 0\n= 1\n= 1\n"), result
    expect(result, stderr=["nested more than 3 deep", "more than 4 threads have counters"])


@options(two_cpus=True)
def test_stops_with_nothing_to_measure(t):
    program = t.compile(DATA / "faults.c", "-Wl,-z,now")
    module = t.module("-e", '''
        probe pmc.watch("never").events("page-faults"), pmc.watch("cpu").events("page-faults").percpu {}
        probe kernel.trace("sys_enter") {
            if ($id == 1001) println(pmc_stopwatch("never") + pmc_elapsed("never", "page-faults"))
        }
        probe end { println(pmc_calls("never") + pmc_calls("cpu"), pmc_read("cpu", "page-faults") >= 200) }
        ''' + marked('pmc_startwatch("cpu")', 'pmc_stopwatch("cpu"); println(pmc_elapsed("cpu", "page-faults"))'))
    # The end probe reads its own CPU's count, and 200 of the program's faults are on CPU 0.
    expect((yield quote("taskset", "1", "staprun", "-c", f"{program} 100", module)), "01\n",
           stderr=["1 handler run.*'never' was stopped without", "1 handler run.*'cpu' was started on one CPU"])


def test_misuse_and_ratios(t):
    module = t.module("-e", '''
        probe pmc.watch("w").events("cpu-clock") {}
        probe oneshot {
            try { pmc_startwatch("x") } catch (message) { println(message) }
            try { pmc_read("w", "cycles") } catch (message) { println(message) }
            try { pmc_elapsed("w", "cpu-clock") } catch (message) { println(message) }
            try { pmc_min("w", "cpu-clock") } catch (message) { println(message) }
            println(pmc_cost("w", "cpu-clock") > 0 && pmc_read_net("w", "cpu-clock") > 0 &&
                    !pmc_net_total("w", "cpu-clock"))
            printdln(" ", pmc_ratio(2, 3), pmc_ratio(1, 0), pmc_ratio(-3, 2), pmc_ratio(19999, 10000),
                     pmc_ratio(3 << 60, 4 << 60))
        }''')
    expect((yield quote("staprun", module)),
           "no pmc.watch probe declares 'x'\nwatch 'w' counts cpu-clock, not 'cycles'\n"
           "watch 'w' has no finished measurement in this thread\nwatch 'w' has measured nothing\n"
           "1\n0.667 - -1.500 2.000 0.750\n")


@options(two_cpus=True)
def test_a_counter_goes_on_when_its_cpu_comes_back(t):
    """Each run takes 100 faults on CPU 1 before its mark."""
    module = t.module("-e", 'probe pmc.watch("w").events("page-faults").percpu {}' +
                      marked('printdln(" ", cpu(), pmc_read("w", "page-faults"))', ""))
    program = t.compile(DATA / "faults.c")
    online = "/sys/devices/system/cpu/cpu1/online"
    (t.folder / "unplug").write_text(f"{program} 1; echo 0 >{online}; echo 1 >{online}; sleep 0.2; {program} 1")
    result = expect((yield quote("staprun", "-c", "sh unplug", module)))
    first_cpu, before, second_cpu, after = map(int, result.stdout.split())
    assert first_cpu == second_cpu == 1 and before >= 100 and after >= before + 100, result


def test_an_event_that_the_cpu_lacks(t):
    module = t.module("-e", 'probe pmc.watch("w").events("cpu-clock,node-prefetch-misses") { println("ran") }')
    expect((yield quote("staprun", "--timeout", 1, module)), "", 1,
           "cannot count 'node-prefetch-misses': it has no PMU")


def test_too_many_events(t):
    def watches(groups):
        return t.module("-e", " ".join(f'probe pmc.watch("w{i}").events("{",".join(events)}") {{ println("ran") }}'
                                       for i, events in enumerate(groups)))

    name = "PERF_COUNT_SW_PAGE_FAULTS"
    spellings = [[name[:i].lower() + name[i:] + suffix for i in range(6, 22)]
                 for suffix in ["", ":u", ":k", ":u:k", ":k:u", ":u=1", ":k=1", ":u=1:k=1", ":k=1:u=1"]]
    spellings = [[event + ":u" * 60 for event in group] for group in spellings]
    different = [[cache + kind + mode for cache in ["LLC-", "dTLB-"] for kind in ["loads", "stores", "prefetches"]]
                 for mode in ["", ":u", ":k"]]
    different += [[event.replace("LLC", "node").replace("dTLB", "iTLB") for event in group] for group in different]
    expect((yield "; ".join(quote("staprun", "--timeout", 1, watches(groups)) for groups in [spellings, different])),
           "", 1, ["take more than 16383 bytes", "at most 32 different events"])


def test_a_function_and_its_return(t):
    """Reading /dev/zero into a fresh buffer of 256 pages takes a fault for each."""
    module = t.module("-e", '''
        probe pmc.watch("read").events("page-faults") {}
        probe kernel.function("vfs_read") { pmc_startwatch("read") }
        probe kernel.function("vfs_read").return {
            pmc_stopwatch("read")
            if (pid() == target() && $return == 1048576) println(pmc_elapsed("read", "page-faults"))
        }''')
    expect((yield quote("staprun", "-c", "dd if=/dev/zero of=/dev/null bs=1M count=2", module)), "256\n0\n")
