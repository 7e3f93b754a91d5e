# SPDX-License-Identifier: GPL-2.0-or-later
"""@percentile and @hist_log_linear, against Python's sort."""
import bisect
import math
import re

from harness.tools import expect, options, quote

MASK = (1 << 64) - 1
SHARES = [0, 1, 100, 250, 500, 900, 990, 999, 1000]


def signed(word):
    return (word & MASK) - (word & 1 << 63) * 2


def values(kind, count):
    """As the script below makes them."""
    state = 1
    for _ in range(count):
        state = (state * 6364136223846793005 + 1442695040888963407) & MASK
        yield [state >> 58, signed(state), signed(state) >> (state >> 20 & 63), 1000000 + (state >> 50)][kind]


def test_within_3_percent_over_the_whole_range(t):
    module = t.module("-DMAXACTION=100000", "-e", r"""global s, edges
        probe begin {
            for (kind = 0; kind < 4; kind++) {
                state = 1
                for (i = 0; i < 3000; i++) {
                    state = state * 6364136223846793005 + 1442695040888963407
                    s[kind] <<< kind == 0 ? state >>> 58 : kind == 1 ? state : kind == 2 ? state >> (state >> 20 & 63) :
                        1000000 + (state >>> 50)
                }
                %s
            }
            for (i = 0; i < 3; i++) { edges <<< 1 << 63; edges <<< 0x7fffffffffffffff }
            printdln(" ", @percentile(edges, 40), @percentile(edges, 70))
            delete edges; edges <<< 5; edges <<< 7; edges <<< 9
            println(@percentile(edges, 50))
            exit()
        }""" % "; ".join(f"println(@percentile(s[kind], {share}, 1000))" for share in SHARES))
    got = [int(word) for word in expect((yield quote("staprun", module))).stdout.split()]
    wanted = []
    for kind in range(4):
        ordered = sorted(values(kind, 3000))
        wanted += [ordered[max(math.ceil(3000 * share / 1000), 1) - 1] for share in SHARES]
    wanted += [-1 << 63, (1 << 63) - 1, 7]
    assert len(got) == len(wanted) and all(abs(a - b) <= abs(b) / 64 for a, b in zip(got, wanted)), \
        list(zip(got, wanted))


@options(two_cpus=True)
def test_each_cpu_adds_with_no_lock(t):
    script = """global s probe syscall.getpgid { if (pid > 1000000) s <<< pid }
        probe end { printdln(" ", @count(s), @percentile(s, 25) / 100000, @percentile(s, 75) / 100000) }"""
    assert "tw_lock_" not in expect(t.stap("-p3", "-e", script)).stdout
    (t.folder / "asks.c").write_text("""#include <stdlib.h>
        #include <unistd.h>
        int main(int argc, char **argv) { for (int i = 0; i < 500; i++) getpgid(atoi(argv[1]) + i); }""")
    t.compile(t.folder / "asks.c")
    both = "taskset -c 0 ./asks 2050000 & taskset -c 1 ./asks 3050000; wait"
    expect((yield quote("staprun", t.module("-e", script), "-c", both)), "1000 20 30\n")


def test_histogram(t):
    module = t.module("-DMAXACTION=100000", "-DHIST_ELISION=-1", "-e", r"""global s, coarse
        probe begin {
            for (i = -9; i < 1000; i++) s <<< i
            print(@hist_log_linear(s))
            coarse <<< 100; coarse <<< 127; coarse <<< 128
            foreach (n = row in @hist_log_linear(coarse, 1)) if (n) println(n)
            exit()
        }""")
    text = expect((yield quote("staprun", module))).stdout
    rows = {int(value): int(count) for value, count in re.findall(r"^ *(-?\d+) \|@* +(\d+)$", text, re.M)}
    starts = sorted({0, 1, 2, 3} | {part << shift for part in (4, 5, 6, 7) for shift in range(10)})
    wanted = {}
    for value in range(-9, 1000):
        start = starts[bisect.bisect_right(starts, abs(value)) - 1] * (1 if value >= 0 else -1)
        wanted[start] = wanted.get(start, 0) + 1
    assert {start: count for start, count in rows.items() if count} == wanted and text.endswith("\n2\n1\n"), text


def test_metrics(t):
    t.module("--export-globals", "-e", """global plain, drawn, keyed
        probe begin { for (i = 1; i <= 10; i++) { plain <<< i; drawn <<< i + 6; keyed["a"] <<< 2 * i } }
        probe never { println(@percentile(plain, 50), @percentile(drawn, 50)); print(@hist_log_linear(drawn, 2)) }
        probe prometheus {
            @prometheus_dump_percentiles1(keyed, "own", "name")
            @prometheus_dump_hist_log_linear1(keyed, "rows", "name", 1)
        }""", name="served")
    text = expect((yield "staprun served.ko -c 'cat /proc/systemtap/served/__prometheus'")).stdout
    for part in ['# TYPE plain summary\nplain{quantile="0.5"} 5\nplain{quantile="0.9"} 9\nplain{quantile="0.95"} 10\n',
                 'plain{quantile="0.999"} 10\nplain_sum{} 55\nplain_count{} 10\n',
                 'drawn_percentiles{quantile="0.5"} 11\n',
                 'drawn_bucket{le="7"} 1\ndrawn_bucket{le="11"} 5\ndrawn_bucket{le="15"} 9\ndrawn_bucket{le="23"} 10\n'
                 'drawn_bucket{le="+Inf"} 10\n', 'own{name="a",quantile="0.9"} 18\n',
                 'rows_bucket{name="a",le="15"} 7\n']:
        assert part in text, (part, text)


def test_refusals(t):
    for code, message in [("print(@hist_log_linear(s[1], 3))", "1, 2, 4, 8, 16 or 32 buckets"),
                          ("foreach (k in s @percentile-) println(k)", "cannot sort by a percentile"),
                          ('println(@percentile(s[1], "x"))', "string")]:
        expect(t.stap("-p3", "-e", f"global s probe begin {{ s[1] <<< 1; {code} }}"), status=1, stderr=message)
    module = t.module("-e", """global s probe begin {
        try { println(@percentile(s, 50)) } catch (why) { println(why) }
        s <<< 1
        try { println(@percentile(s, 101)) } catch (why) { println(why) }
        exit() }""")
    expect((yield quote("staprun", module)), "empty aggregate\na percentile must be from 0 to 100, not 101\n")
