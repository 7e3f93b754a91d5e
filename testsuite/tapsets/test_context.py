# SPDX-License-Identifier: GPL-2.0-or-later
"""The context, task, time and path functions, against /proc."""
import pathlib
import re

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


def fields(text):
    return dict(line.split(" ", 1) for line in text.splitlines())


def numbers(text):
    return [float(word) for word in text.split()]


@options(each_kernel=True, two_cpus=True)
def test_against_proc(t):
    module = t.module("-g", DATA / "facts.stp", name="facts")
    command = quote(t.compile(DATA / "facts.c"), "one", "two 2", "three") + " >theirs; exit"
    text = expect((yield "COLOUR=red TZ=IST-5:30 " + quote("staprun", module, "-c", command))).stdout
    ours = fields(text)
    theirs = fields((t.folder / "theirs").read_text())
    wanted = {
        **{key: theirs[key] for key in ("ids", "device", "pipe", "limits")},
        "namespaced": "21 22 31 32 21 22 31 32 {0} {0} {2} {3}".format(*theirs["ids"].split()),
        "older": " ".join("1" * 10),
        "mount": "/dev/shm/outer/inner shm",
        "users": "21 22 31 32 21 22 31 32 0",
        "task": "facts facts staprun 7 27 0 6 321 321 1 0",
        "same": " ".join("1" * 17),
        "arguments": "|one,two 2,three|two 2|one--two 2||1|red|",
        "paths": "/dev/shm/outer/inner /dev/shm/outer /dev/shm/outer/inner inner outer/inner inner "
                 "/dev/shm/outer/inner facts /",
        "kind": "kprobe 0 facts 1",
        "back": "kretprobe 1",
        "zone": "19800 IST Thu Jan  1 05:30:00 1970 IST begin_end",
    }
    assert {key: ours[key] for key in wanted} == wanted, ours
    assert re.search(rf"^target set:\n\d+ begat {theirs['ids'].split()[1]}$", text, re.M), text
    assert ours["lookup"] in ("/dev/shm/outer", "/dev/shm/outer/inner"), ours
    assert theirs["raised"] == "10" and (t.folder / "ran").read_text() == "ran\n"
    assert 0 <= int(ours["seconds"]) - int(theirs["seconds"]) < 30
    assert all(abs(a - float(b)) < 0.5 for a, b in zip(numbers(ours["load"]), theirs["load"].split())), ours
    assert -0.5 < float(theirs["load"].split()[0]) - int(ours["whole_load"]) < 1.5, ours

    # Resident pages are counted in batches.
    for column, (a, b) in enumerate(zip(numbers(ours["statm"]), numbers(theirs["statm"]))):
        assert abs(a - b) <= (128 if column in (1, 2) else 0), (ours["statm"], theirs["statm"])
    stat, uptime = theirs["stat"].split(), numbers(theirs["uptime"])[0]
    used, started, now = numbers(ours["times"])
    assert 0.2 < used / 10 / (int(stat[13]) + int(stat[14])) < 5 and started // 1e7 == int(stat[21]), (ours, stat)
    jiffies, hz = numbers(ours["ticks"])
    since_boot = [now / 1e9, (jiffies - 2 ** 32) / hz + 300]
    since_boot += [value / unit for value, unit in zip(numbers(ours["clocks"]), [1e9, 1e6, 1e3, 1] * 2)]
    assert all(abs(seconds - uptime) < 10 for seconds in since_boot), (since_boot, uptime)
    assert re.fullmatch(r"usr: 0m0\.\d{3}s, sys: 0m0\.\d{3}s; size: .* data.*K; \d+data/\d+text kb; "
                        rf" +0 facts\({stat[0]}\):", ours["texts"]), ours
    assert re.fullmatch(rf"swapper/0=>.*=>staprun=>.*facts  facts\({stat[0]}\) .*staprun\(\d+\).*",
                        ours["family"]), ours
