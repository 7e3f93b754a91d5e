# SPDX-License-Identifier: GPL-2.0-or-later
"""How long a handler keeps a CPU, in a guest whose clock counts instructions."""
import pathlib
import re

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"
COUNTED = ["-i"]
LONG_OPERATIONS = [
    "foreach (name- in names limit 300) n++",
    "for (i = 0; i < 200; i++) foreach (name+ in names limit 1) n++",
    "for (i = 0; i < 200; i++) foreach (key in samples @avg- limit 1) n += @variance(samples[key])",
    "for (i = 0; i < 400; i++) n += [*, -1] in pairs",
    "for (i = 0; i < 400; i++) delete pairs[text . \"x\", *]",
    "for (i = 0; i < 400; i++) n += text =~ \"(a*){600}b\"",
    "for (i = 0; i < 400; i++) n += isinstr(text, half) + strlen(str_replace(text, half, \"\"))",
    "for (i = 0; i < 400; i++) n += strlen(sprint_backtrace() . sprint_backtrace() . sprint_backtrace())",
    "for (i = 0; i < 400; i++) n += strlen(sprint_ubacktrace() . sprint_ubacktrace() . sprint_ubacktrace())",
    "for (i = 0; i < 400; i++) n += strlen(sprint(@hist_linear(spread, 0, 1000, 1)))",
    "for (i = 0; i < 400; i++) n += strlen(sprintf(\"%1000M%1000M\", task_current(), task_current()))",
    "for (i = 0; i < 400; i++) n += strlen(tokenize(text, others) . text_str(text))",
    "delete samples",
]


@options(guest=COUNTED, slow=True, in_matrix=True, timeout=600)
def test_no_run_takes_50_million_instructions(t):
    branches = "".join(f"if (pid == -{number}) {{ {code} }}\n" for number, code in enumerate(LONG_OPERATIONS, 1))
    module = t.module("-DSTP_NO_OVERLOAD", "-DMAXERRORS=100", "-w", "-e", f"""
        global n, names, pairs, samples, spread, text, half, others
        probe begin {{
            for (i = 0; i < 500; i++) {{ text .= "a"; others .= "z"; spread <<< 2 * i }}
            half = substr(text, 0, 250) . "b"
        }}
        probe syscall.getppid {{
            if (execname() == "calls")
                for (i = 0; i < 100; i++) {{
                    names[substr(text, 0, 400) . sprint(n * 7919 % 30000)] = pairs[text, n] = n
                    samples[n] <<< n; samples[n] <<< 3 * n++
                }}
        }}
        probe syscall.getpgid {{ {branches} }}""")
    calls = t.compile(DATA / "calls.c")
    timed = quote(calls, "-t", *range(1, len(LONG_OPERATIONS) + 1))
    result = yield quote("staprun", module, "-c", f"{calls} 300; {timed}")
    times = list(map(int, re.findall(r"took (\d+)", result.stdout)))
    assert len(times) == len(LONG_OPERATIONS) and result.stderr.count("by long operations") >= 10, result
    assert all(2000 < time <= 50000 for time in times), list(zip(times, LONG_OPERATIONS))


@options(guest=COUNTED, slow=True, in_matrix=True)
def test_the_guard_stops_what_overloads_a_cpu(t):
    """The handler has no loop. The last one is slow only in every 64th run, which a fixed stride would never time."""
    module = t.module("-g", "-DSTP_OVERLOAD_INTERVAL=50000000", "-DSTP_OVERLOAD_THRESHOLD=25000000", "-e", """
        global us = 0, every = 1, hits
        probe syscall.getppid { if (pid() == target() && ++hits % every == 0 && us) udelay(us) }
        probe end, error { println(hits == 60000 ? "finished" : "stopped") }""")
    command = quote(t.compile(DATA / "calls.c"), 60000, 1000)
    result = yield "; ".join(quote("staprun", module, *values, "-c", command)
                             for values in (["us=0"], ["us=1"], ["us=100"], ["us=1900", "every=64"]))
    expect(result, "finished\nfinished\nstopped\nstopped\n", 1, "STP_OVERLOAD_THRESHOLD")
