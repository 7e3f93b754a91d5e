# SPDX-License-Identifier: GPL-2.0-or-later
"""Two CPUs that really run at once lose no update."""
import pathlib
import re

from harness import expect, options, quote

HAMMER = pathlib.Path(__file__).parent / "data/hammer.c"
CALLS = 100000
HIT = 'probe hit = kernel.trace("sys_enter") { if ($id != 140 || $regs->di != 77) next; i = $regs->si }\n'


def hammered(t, script, *arguments):
    module = t.module("-DSTP_NO_OVERLOAD", "-DMAXTRYLOCK=100000", *arguments, "-e", HIT + script)
    return quote("staprun", module, "-c", quote(t.compile(HAMMER), CALLS))


@options(guest=["-p"])
def test_shared_counters(t):
    result = yield hammered(t, """
        global n, stats, hot, keyed, left, right, torn
        probe hit { n++; hot["key"]++; left++; if (left != ++right) torn++ }
        probe hit { stats <<< i; keyed[i % 1000] <<< 1 }
        probe end {
            foreach (k in keyed) { keys++; total += @count(keyed[k]) }
            printdln(" ", n, hot["key"], torn, @count(stats), @sum(stats), keys, total)
        }""")
    expect(result, f"{2 * CALLS} {2 * CALLS} 0 {2 * CALLS} {CALLS * (CALLS - 1)} 1000 {2 * CALLS}\n")
    assert "skipped" not in result.stderr, result


@options(guest=["-p"])
def test_intervals_add_up(t):
    result = yield hammered(t, """
        global stats, keyed, plain, totals, rounds
        probe hit { stats <<< 1; keyed[i % 50] <<< 1 }
        probe hit { plain[i % 50]++ }
        probe timer.ms(3), end {
            rounds++
            totals[0] += @count(stats)
            foreach (k in keyed-) totals[1] += @count(keyed[k])
            foreach (k in plain) totals[2] += plain[k]
            delete stats; delete keyed; delete plain
        }
        probe end { printdln(" ", totals[0], totals[1], totals[2], rounds > 5) }""")
    expect(result, f"{2 * CALLS} {2 * CALLS} {2 * CALLS} 1\n")
    assert "skipped" not in result.stderr, result


@options(guest=["-p"])
def test_tallies_are_exact_and_agree(t):
    """More keys than a CPU remembers. A timer sees every handler whole, and sets, adds to and deletes what it sees."""
    script = """
        global n, down, by_number, by_name, by_pair, seen, torn
        function count(key) { by_number[key] += 2 }
        probe hit { n++; down--; count(i % 1000); by_name[i % 2 ? "odd" : pn()]++; by_pair[execname(), i % 3]++ }
        probe begin { n = 7; down = -7 }
        probe timer.ms(5), end {
            torn += n != -down
            seen[0] += n; n = down = 0
            foreach (count = k in by_number limit 300) seen[1] += count
            foreach (count = name in by_name) seen[2] += count
            foreach (count = [name, k] in by_pair) seen[3] += count
            for (k = 0; k < 3; k++) by_pair[execname(), 9]++
            seen[4] += by_pair[execname(), 9] != 3
            foreach (k in by_number limit 300) last[k] = 1
            foreach (k in last) delete by_number[k]
            delete by_name; delete by_pair; delete last
        }
        global last
        probe end { foreach (count = k in by_number) seen[1] += count
                    printdln(" ", seen[0], seen[1], seen[2], seen[3], seen[4], torn) }"""
    code = expect(t.stap("-p3", "-e", HIT + script)).stdout
    assert not re.search(r"_(n|down|by_number|by_name|by_pair)_lock", code), "a shared lock is taken"
    expect((yield hammered(t, script, "-DMAXACTION=9000")),
           f"{2 * CALLS + 7} {4 * CALLS} {2 * CALLS} {2 * CALLS} 0 0\n")


@options(guest=["-p"])
def test_output_is_merged_in_order(t):
    command = hammered(t, "global n probe hit { println(n++) }")
    expect((yield f"{command} -b 8 -o /tmp/lines && seq 0 {2 * CALLS - 1} | cmp - /tmp/lines"), "")
