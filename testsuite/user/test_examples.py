# SPDX-License-Identifier: GPL-2.0-or-later
"""The examples for user programs."""
import pathlib
import re

from harness import expect, quote

DATA = pathlib.Path(__file__).parent / "data"
EXAMPLES = pathlib.Path(__file__).parents[2] / "examples"


def run(t, example, command, *arguments):
    t.compile(DATA / "host.c")
    return quote("staprun", t.module("-c", command, EXAMPLES / f"{example}.stp", *arguments), "-c", command)


def test_call_graph(t):
    result = expect((yield run(t, "user-call-graph", "./host descend 5", "{main,descend}") + " depth=3"))
    calls = re.findall(r"^ *\d+ ( *)(->|<-) (\w+)( \d+ us)?$", result.stdout, re.M)
    assert [(len(indent) // 2, arrow, name, bool(time)) for indent, arrow, name, time in calls] == [
        (0, "->", "main", False), (1, "->", "descend", False), (2, "->", "descend", False),  # left by longjmp
        (1, "->", "descend", False), (2, "->", "descend", False),
        (2, "<-", "descend", True), (1, "<-", "descend", True), (0, "<-", "main", True)], result


def test_on_cpu_profile(t):
    result = expect((yield run(t, "profile-on-cpu", "./host profile")))
    counts = [(stack, int(count)) for stack, count in re.findall(r"^(.*) (\d+)$", result.stdout, re.M)]
    in_spin = [(stack, count) for stack, count in counts if ";spin" in stack]
    assert sum(count for _, count in in_spin) > 10, result
    assert all(re.match(r"host;_start;.*;main;spin", stack) for stack, _ in in_spin), result


def test_off_cpu_profile(t):
    result = expect((yield run(t, "profile-off-cpu", "./host profile")))
    waits = re.findall(r"^host;_start;.*;main;nap;.* (\d+)$", result.stdout, re.M)
    assert sum(map(int, waits)) >= 190000, result


def test_leak_finder(t):
    result = expect((yield run(t, "leaks", "./host leak")))
    assert len(re.findall(r"^1234 bytes in 1 block.*\n.* leak\+.*\n.* main\+", result.stdout, re.M)) == 2, result
    assert "tidy" not in result.stdout, result


def test_fault_injector(t):
    result = yield run(t, "inject-fault", "./host repeat", "doubled", "-g") + " every=2 result=-5 -o /dev/null"
    expect(result, "2\n-5\n6\n-5\n")
