# SPDX-License-Identifier: GPL-2.0-or-later
"""An array with no size grows as it fills, and a report can be as long as the arrays are."""
import pathlib
import re

from harness import expect, options, quote
from harness.memory import KERNEL_MEMORY

DATA = pathlib.Path(__file__).parent / "data"
FILL = "probe syscall.getppid {{ if (execname() == \"calls\") for (i = 0; i < 100; i++) {{ {}; n++ }} }}"


def burst(t, rows, *prefix):
    """Every seventh row is deleted a little later, so rows go while the tables are being moved."""
    fill = FILL.format('numbers[n] = n; names[sprint("row ", n)] = n; sizes[n] <<< n; '
                       "if (n % 7 == 0) { delete numbers[n - 70]; delete sizes[n - 70] }")
    module = t.module("-DSTP_NO_OVERLOAD", "-e", "global n, numbers, names, sizes " + fill + """
        probe end {
            for (i = 0; i < n; i++) {
                kept = i % 7 || i + 70 >= n
                wrong += names[sprint("row ", i)] != i || ([i] in numbers) != kept || @count(sizes[i]) != kept
            }
            foreach (key in numbers) sum += numbers[key] + @sum(sizes[key])
            foreach (name in names- limit 1) printdln(" ", wrong, sum, name)
        }""")
    command = quote(*prefix, t.compile(DATA / "calls.c"), rows // 100)
    total = 2 * sum(i for i in range(rows) if i % 7 or i + 70 >= rows)
    expect((yield quote("staprun", module, "-c", command)), f"0 {total} row {rows - 1}\n", 0, r"\A\Z")


def test_a_burst_loses_nothing(t):
    yield from burst(t, 30000)


@options(slow=True, timeout=600)
def test_a_long_burst_at_real_time_priority(t):
    yield from burst(t, 300000, "chrt", "-f", "10")


def test_a_burst_while_the_supplier_is_held_up(t):
    """As when a hypervisor has taken its CPU away. Here it shares the burst's, at the lowest priority."""
    (t.folder / "hold-up").write_text("""supplier=$(grep -lx stap/memory /proc/[0-9]*/comm | cut -d/ -f3)
        chrt -i -p 0 $supplier && taskset -p 1 $supplier >/dev/null && exec taskset 1 chrt -f 10 "$@" """)
    yield from burst(t, 30000, "sh", "hold-up")


def test_an_idle_array_costs_little(t):
    names = [f"a{i}" for i in range(100)]
    module = t.module("-e", f"global {', '.join(names)} probe syscall.acct {{" +
                      "".join(f"{name}[execname()] <<< 1; print(@hist_log({name}[pp()]))\n" for name in names) + "}")
    result = expect((yield f"{KERNEL_MEMORY}; " + quote("staprun", module, "-c", KERNEL_MEMORY)))
    before, during = map(int, result.stdout.split())
    assert during - before < 16 << 10, f"{during - before} KiB, where 2,048 rows of each take {100 * 2048 * 1.6} KiB"


def test_growth_ends_at_the_memory_limit(t):
    module = t.module("-DSTP_MAXMEMORY=12000", "-DSTP_NO_OVERLOAD", "-e",
                      "global n, names " + FILL.format("names[sprint(n)] = n") + 'probe error { println(names["9"]) }')
    result = yield quote("staprun", module, "-c", quote(t.compile(DATA / "calls.c"), 300))
    expect(result, "9\n", 1, "Array overflow, check STP_MAXMEMORY")
    assert 10000 < int(re.search(r"'names' has (\d+) elements", result.stderr)[1]) < 12000 * 1024 / 512


def test_a_row_that_is_lost_is_counted(t):
    """One run takes more than the reserve holds, and the next finds it filled again."""
    module = t.module("-DMAXSTRINGLEN=65536", "-DSTP_NO_OVERLOAD", "-DSTP_MAXMEMORY=30000", "-e", """
        global texts, runs
        probe timer.ms(100) {
            if (++runs == 2) { println(texts[0]); texts[-1] = "again"; println(texts[-1]); exit(); next }
            for (i = 0; i < 300; i++) texts[i] = "kept"
        }""")
    expect((yield quote("staprun", module)), "kept\nagain\n", 0, r"1 handler run\(s\) were cut short.*grow in time")


def test_sizes_keep_their_meaning(t):
    script = """global plain, wraps%, sized[3000]
        probe oneshot {
            try { for (i = 0; i < 2100; i++) plain[i] = i } catch { }
            println(i)
        }
        probe end { for (i = 0; i < 2100; i++) wraps[i] = i; foreach (key in wraps limit 1) println(key) }
        probe end { try { for (i = 0; i < 3100; i++) sized[i] = plain[0] } catch { } println(i + sized[0]) }"""
    modules = t.module("-e", script), t.module("-DMAXMAPENTRIES=2000", "-e", script)
    expect((yield "staprun {} && staprun {}".format(*modules)), "2100\n52\n3000\n2000\n100\n3000\n")


def reporter(t, report):
    return t.module("-DSTP_NO_OVERLOAD", "-e", "global n, a " + FILL.format("a[n] = n * 7919 % 1000003") +
                    f"probe end {{ {report} }}")


def long_report(t, rows):
    module = reporter(t, 'foreach (key in a-) printf("%d %d\\n", key, a[key])')
    expect((yield quote("staprun", module, "-o", "report", "-c", quote(t.compile(DATA / "calls.c"), rows // 100))))
    wanted = sorted(range(rows), key=lambda key: -(key * 7919 % 1000003))
    assert (t.folder / "report").read_text() == "".join(f"{key} {key * 7919 % 1000003}\n" for key in wanted)


def test_report_of_50000_rows(t):
    yield from long_report(t, 50000)


@options(slow=True, timeout=600)
def test_report_of_a_million_rows(t):
    yield from long_report(t, 1000000)


def test_an_endless_report_ends(t):
    command = quote(t.compile(DATA / "calls.c"), 30)
    modules = [reporter(t, f"while (1) {body}") for body in ("n += a[0]", "foreach (key in a) n += key")]
    result = yield "; ".join(quote("staprun", module, "-c", command) for module in modules)
    expect(result, "", 1, r"(ERROR: MAXACTION exceeded \(raise it with -DMAXACTION_INTERRUPTIBLE.*\n){2}")


def test_a_report_is_preempted_and_can_be_interrupted(t):
    """All share a CPU. The first signal comes twice, as from timeout(1), and must not count as the second."""
    module = t.module("-DMAXACTION_INTERRUPTIBLE=1000000000000", "-e", """global n
        probe begin { system("touch /tmp/begun") }
        probe end { while (1) n++ }
        probe error { println(n > 0) }""")
    result = yield f"""taskset -p 1 $$ >/dev/null; staprun {module} &
        until [ -e /tmp/begun ]; do sleep 0.1; done; rm /tmp/begun
        kill $!; kill $!; sleep 1.5; kill -0 $! && kill $!; wait $!"""
    expect(result, "1\n", 1, "interrupted by a signal")
