# SPDX-License-Identifier: GPL-2.0-or-later
"""record(), recordings, and what stap-convert makes of them."""
import contextlib
import json
import pathlib
import re
import sqlite3
import struct

from harness.browser import Browser
from harness.tools import expect, options

DATA = pathlib.Path(__file__).parent / "data"
RAW = "</script><img src=x onerror=alert(1)>]]>&\"'\\;%s\udcff"
NASTY = RAW.replace("\udcff", "\\xff")
ODD_NAME = 'x"); DROP TABLE kinds; --%d'
LINES = f"""job.begin name=outer
job.begin name={RAW}
kinds n=-5 big=18446744073709551615 at=0xff free=7 s={RAW}
job.end
job.end
job.end
{ODD_NAME} select "=1 _time=2 struct=3
KINDS wait_us=3
""" + "sample stack=leaf middle main bytes=10\n" * 3 + f"sample stack={RAW}\nmain\n bytes=70\n  42|x|" + "\0" * 8 + "\n"


def convert(t, form, *arguments):
    return expect(t.run("stap-convert", "--to", form, *arguments)).stdout


def events_of(t, *files):
    return [json.loads(line) for line in convert(t, "jsonl", *files).splitlines()]


def query(t, sql):
    with contextlib.closing(sqlite3.connect(t.folder / "db")) as database:
        return database.execute(sql).fetchall()


def check_tables(t):
    events = events_of(t, "rec")
    assert events[2]["fields"] == {"n": -5, "big": 2**64 - 1, "at": 255, "free": 7, "s": NASTY}
    assert (events[2]["comm"], events[2]["cpu"], events[6]["event"]) == ("staprun", -1, ODD_NAME)
    assert events[8]["fields"]["stack_symbols"] == "main;middle;leaf"
    assert events[12]["fields"] == {"arg1": 4, "arg2": 42, "arg3": "x", "arg4": 0}

    convert(t, "sqlite", "rec", "-o", "db")
    table = dict(query(t, "SELECT event, table_name FROM _events"))
    assert query(t, f"SELECT _seq, n, at, s FROM {table['kinds']}") == [(3, -5, 255, NASTY)]
    assert query(t, f"SELECT wait_us FROM {table['KINDS']}") == [(3,)]
    assert query(t, f"SELECT \"select \"\"\", _time_2, struct FROM [{ODD_NAME}]") == [(1, 2, 3)]

    convert(t, "ctf", "rec", "-o", "ctf")
    lines = expect(t.run("babeltrace2", "--clock-cycles", "--no-delta", "-f", "emf", "ctf")).stdout.splitlines()
    assert [re.match(r"\[0*(\d+)\] (.*?): \{ cpu_id", line).groups() for line in lines] == \
        [(str(event["time"]), event["event"]) for event in events]
    assert '{ n = -5, big = 18446744073709551615, at = 0xFF, free = 7, s = "</script>' in lines[2]
    assert lines[6].endswith("{ select__ = 1, _time = 2, struct = 3 }")

    trace = json.loads(convert(t, "perfetto", "rec"))["traceEvents"]
    assert [(e["ph"], e["name"]) for e in trace if e["ph"] != "M"][:7] == [
        ("B", "outer"), ("B", NASTY), ("i", "kinds"), ("C", "kinds"), ("E", NASTY), ("E", "outer"), ("i", "job.end")]
    assert [e["args"] for e in trace if e["ph"] == "C"] == [{"free": 7}]

    odd = RAW.replace(";", "\\x3b")
    assert convert(t, "folded", "rec") == f"staprun;main;{odd} 1\nstaprun;main;middle;leaf 3\n"
    assert convert(t, "folded", "--weight", "bytes", "rec") == f"staprun;main;{odd} 70\nstaprun;main;middle;leaf 30\n"


def test_every_format_keeps_text_as_text(t):
    t.module(DATA / "events.stp", name="events")
    expect((yield "staprun events.ko && staprun --record rec events.ko"), LINES, stderr="careful\n(.|\n)*careful")
    expect(t.run("stap-convert", "rec"), LINES, stderr="WARNING: careful")
    expect(t.run("stap-convert", "-", stdin=(t.folder / "rec").read_bytes()), LINES)
    assert (t.folder / "ran").read_text() == "ran\n" * 2
    check_tables(t)


# Emulated CPUs take turns for up to 100 ms, which would swamp the stages; one that counts instructions does not.
@options(kernels=["6.12"], guest=["-i"], slow=True, in_matrix=True)
def test_pages_in_a_browser(t):
    t.module(DATA / "events.stp", name="events")
    t.module(DATA / "pipeline.stp", name="stages")
    t.compile(DATA / "pipeline.c")
    expect((yield "staprun --record rec events.ko && staprun --record run -c './pipeline filter 3' stages.ko"))
    convert(t, "flamegraph", "rec", "--title", NASTY, "-o", "flame.svg")
    convert(t, "html", "rec", "--title", NASTY, "-o", "nasty.html")
    convert(t, "html", "run", "--thread", "sink", "-o", "run.html")
    with Browser(t.folder) as browser:
        browser.open(t.folder / "flame.svg")
        assert browser.texts("#heading") == [NASTY] and f"{NASTY} (1 samples, 25.00%)" in browser.texts("title")
        assert round(browser.box("[data-name=leaf] rect")["width"]) == 885
        browser.click("[data-name=middle] rect")
        assert round(browser.box("[data-name=leaf] rect")["width"]) == 1180
        assert browser.texts(".frame.hidden title") == [f"{NASTY} (1 samples, 25.00%)"]
        browser.click("#reset")
        assert round(browser.box("[data-name=leaf] rect")["width"]) == 885
        browser.click("#search")
        browser.call("Input.insertText", text="leaf|midd")
        assert browser.texts(".match text") == ["middle", "leaf"] and browser.texts("#matched") == ["Matched: 75.0%"]

        browser.open(t.folder / "nasty.html")
        assert browser.texts("h1") == [NASTY] and not browser.texts("img")
        assert set(browser.texts("figcaption")) == {"outer", NASTY, "KINDS wait_us"}
        assert "1 × mean 3 µs, max 3 µs" in browser.texts("figure small")

        browser.open(t.folder / "run.html")
        assert re.search(r"path of sink \(\d+\) is \d+% in filter \(", browser.texts("#verdict")[0])
        assert browser.texts("#path-table td")[0].startswith("filter")
        assert {"vfs_read", "pipe_write", "waiting for a CPU"} <= set(browser.texts("figcaption"))
        for canvas in "path-chart", "heat-map", "calls-chart", "rate":
            assert browser.value(f"""(c => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.filter(
                (red, i, all) => i % 4 == 0 && Math.abs(red - all[i + 1]) + Math.abs(red - all[i + 2]) > 60).length)(
                document.getElementById("{canvas}"))""") > 500, f"{canvas} has no colour"
        before = browser.texts("#calls-note")
        browser.drag("#calls-chart", 0.5, 0.6)
        assert browser.texts("#calls-note") != before
        browser.click("#calls-reset")
        assert browser.texts("#calls-note") == before
        assert not browser.problems, browser.problems


@options(kernels=["6.12"], guest=["-i"], slow=True, in_matrix=True)
def test_critical_path_names_the_slow_stage(t):
    t.module(DATA / "pipeline.stp", name="stages")
    t.compile(DATA / "pipeline.c")
    stages = "source", "filter", "sink"
    # From memory, since a wait for the host's disk would be on the path too.
    runs = [f"staprun --record {stage} -c '/run/pipeline {stage} 10' stages.ko" for stage in stages]
    expect((yield " && ".join(["cp pipeline /run", "/run/pipeline none 0", *runs])))
    for slow in stages:
        for thread in stages:
            share, name = re.search(r"is (\d+)% in (\w+)", convert(t, "html", slow, "--thread", thread)).groups()
            assert name == slow and int(share) > 60, (slow, thread, name, share)
    assert "The critical path of pipeline (" in convert(t, "html", "filter")
    assert re.search(r"^sink;vfs_read;pipe_read;schedule \d+$", convert(t, "folded", "filter"), re.M)
    expect(t.run("stap-convert", "--to", "html", "--thread", "nobody", "sink"), "", 1, "no scheduler events")


def check_numbered(t, total):
    """Each CPU's events are in order, and each gap in them is as large as the loss that is recorded there."""
    checks = """set -eo pipefail
        convert() { (ulimit -d 16384; exec stap-convert rec "$@"); }
        (convert --to ctf -o ctf; babeltrace2 --clock-cycles --no-delta -n none ctf |
            awk '/ printf_[0-9]:/ && $(NF - 2) ~ /^[01],$/ { print $(NF - 2) + 0, $(NF - 1) }' | cksum) &
        (convert | grep '^[0-9]' | cksum) &
        convert --to sqlite -o db
        table=$(sqlite3 db "SELECT table_name FROM _events WHERE format = '%d %d' || char(10)")
        sqlite3 -separator ' ' db "SELECT arg1, arg2 FROM $table ORDER BY _seq" | cksum
        wait
        sqlite3 db "SELECT _seq, _cpu, arg2, 0 FROM $table UNION ALL SELECT _seq, _cpu, 0, count FROM stap_lost
                    ORDER BY 1" | awk -F '|' '!$4 { kept++; wrong += $3 != due[$2] } { due[$2] += $4 ? $4 : 1 }
                    END { printf "%d %d %d %d", wrong, due[0], due[1], kept }'"""
    *sums, counts = expect(t.run("bash", "-c", checks, timeout=1800)).stdout.splitlines()
    wrong, first, second, kept = map(int, counts.split())
    assert (wrong, first, second) == (0, total // 2, total // 2), counts
    assert len(sums) == 3 and len(set(sums)) == 1 and int(sums[0].split()[1]) > 4 * kept, sums
    return kept


def record_numbered(t, calls):
    """The relay is stopped for a while, so that the rings fill."""
    t.compile(DATA / "numbered.c")
    t.module("-DSTP_NO_OVERLOAD", DATA / "numbered.stp", "100", name="numbers")
    return f"""set -e; pid=$(staprun -D --record rec numbers.ko)
        ./numbered 2 {calls} 3000 $pid
        kill $pid; while grep -qs '^State:.[^Z]' /proc/$pid/status; do sleep 0.05; done"""


@options(two_cpus=True)
def test_each_event_is_kept_or_counted(t):
    expect((yield record_numbered(t, 3200)))
    assert 200000 < check_numbered(t, 640000) < 640000
    for form in "jsonl", "perfetto", "html":
        expect(t.run("sh", "-c", f"ulimit -d 4096; exec stap-convert --to {form} rec -o /dev/null"))


@options(slow=True, timeout=900)
def test_ten_million_events(t):
    expect((yield record_numbered(t, 50000)))
    assert 1000000 < check_numbered(t, 10000000) < 10000000


def test_events_are_compact_and_a_full_disk_loses_only_the_rest(t):
    t.compile(DATA.parents[1] / "bench" / "load.c")
    t.module(DATA.parents[1] / "bench" / "print.stp", name="print")
    expect((yield """staprun --record rec -c './load 19800' print.ko && mkdir -p /run/small &&
        mount -t tmpfs -o size=64k small /run/small && ! staprun --record /run/small/rec -c './load 19800' print.ko &&
        cp /run/small/rec full && umount /run/small"""), stderr="No space left")
    whole = convert(t, "text", "rec")
    assert whole.count(" 110\n") >= 20000 and (t.folder / "rec").stat().st_size < 9.5 * 20000
    text = expect(t.run("stap-convert", "full"), stderr="full is cut short").stdout
    assert re.fullmatch(r"(\d+ 110\n){6000,}", text)


def chunk(kind, source, body):
    return struct.pack("<III", kind, source, len(body)) + body


# Version 1, written from doc/recording.md. Every release must read it.
HEADER = b"\x89TWREC\r\n\1\0\0\0" + chunk(1, 0, b"\0".join([
    b"version", b"1", b"cpus", b"2", b"clock_offset", b"0", b"format", b"e n=%d s=%s\n",
    b"event", b"0\te\td n\tk s", b""]))
VERSION_1 = HEADER + chunk(3, 9, b"10\0main\0") + chunk(77, 0, b"unknown") + \
    chunk(2, 1, b"\0\x64" b"\2\7\x09" b"\x0e\2sh" b"\x20\3" b"0x10\0" b"\x29\0\0" b"\4\5" b"\x20\x80\1\0") + \
    chunk(2, 0, b"\0\x6e" b"\6\3hi\n") + chunk(4, 0, b"skipped\0" b"4\0")


def test_version_1_and_every_cut_of_it(t):
    (t.folder / "rec").write_bytes(VERSION_1)
    lines = ["e n=-2 s=0x10\n", "hi\n", "e n=64 s=\n"]
    expect(t.run("stap-convert", "rec"), "".join(lines), stderr=[r"5 event\(s\) were lost", "4 probe hit"])
    assert [(e["time"], e["cpu"], e["event"]) for e in events_of(t, "rec")] == [
        (100, 1, "e"), (110, 0, "stap_text"), (120, 1, "stap_lost"), (120, 1, "e")]
    assert convert(t, "folded", "rec") == "sh 1\nsh;main 1\n"
    ends = [VERSION_1.index(text) + len(text) for text in (b"0x10\0", b"hi\n", b"\x80\1\0")]
    for size in range(len(HEADER), len(VERSION_1)):
        (t.folder / "cut").write_bytes(VERSION_1[:size])
        expect(t.run("stap-convert", "cut"), "".join(line for line, end in zip(lines, ends) if end <= size),
               stderr="cut is cut short")


def test_recordings_joined_with_cat(t):
    """The second run's clock is 7 ns behind, and it has another name for the same address."""
    later = VERSION_1.replace(b"clock_offset\0" b"0", b"clock_offset\0" b"7").replace(b"main", b"next")
    (t.folder / "rec").write_bytes(later + VERSION_1)
    assert [e["time"] for e in events_of(t, "rec")] == [100, 107, 110, 117, 120, 120, 127, 127]
    assert convert(t, "folded", "rec") == "sh 2\nsh;main 1\nsh;next 1\n"
    expect(t.run("stap-convert", "rec"), stderr=[r"10 event\(s\) were lost", "8 probe hit"])
    for size in range(len(HEADER), len(VERSION_1)):
        (t.folder / "cut").write_bytes(VERSION_1[:size])
        (t.folder / "rec").write_bytes(VERSION_1[:size] + later)
        alone = t.run("stap-convert", "cut").stdout.count("\n")
        assert expect(t.run("stap-convert", "rec"), stderr="rec is cut short").stdout.count("\n") == alone + 3, size
    (t.folder / "rec").write_bytes(VERSION_1 + later.replace(b"n=%d", b"m=%d"))
    expect(t.run("stap-convert", "rec"), "", 1, "another script or host")
    (t.folder / "rec").write_bytes(VERSION_1 + b"more")
    expect(t.run("stap-convert", "rec"), stderr="rec is damaged")


def test_bad_input(t):
    for content, message in [(b"text\n" * 9, "not a Tapwright recording"), (HEADER[:30], "inside its header"),
                             (HEADER[:8] + b"\2" + HEADER[9:], "needs a newer Tapwright")]:
        (t.folder / "rec").write_bytes(content)
        expect(t.run("stap-convert", "rec"), "", 1, message)
    (t.folder / "rec").write_bytes(VERSION_1)
    for flags, message in [("--to png", "no format 'png'"), ("--to sqlite", "give -o"), ("-o rec", "would overwrite"),
                           ("--to ctf -o .", "has other files"), ("-o /dev/full", "No space"), ("rec", "given twice"),
                           ("--to folded --weight w", "number field 'w'"), ("--thread 1", "is for html")]:
        expect(t.run("stap-convert", "rec", *flags.split()), status=1, stderr=message)
    for at in range(len(HEADER), len(VERSION_1)):
        (t.folder / "rec").write_bytes(VERSION_1[:at] + b"\xfe" + VERSION_1[at + 1:])
        convert(t, "html", "rec")


def test_limits_of_slices_and_pages(t):
    """300 nested calls, and then 21000 short ones with 300 names."""
    header = HEADER[:12] + chunk(1, 0, b"\0".join([
        b"version", b"1", b"cpus", b"1", b"format", b"%s", b"format", b"", b"event", b"0\tentry\ts name",
        b"event", b"1\texit", b""]))
    leave = b"\3\0\0\x22"
    units = b"\3\0\0\x20deep\0" * 300 + leave * 300
    units += b"".join(b"\3\0\0\x20%d\0" % (i % 300) + leave for i in range(21000))
    (t.folder / "rec").write_bytes(header + chunk(2, 0, b"\0\1" + units) + chunk(4, 0, b""))
    phases = "".join(e["ph"] for e in json.loads(convert(t, "perfetto", "rec"))["traceEvents"][1:601])
    assert phases == "B" * 256 + "i" * 88 + "E" * 256
    page = json.loads(re.search(r'id="data">(.*?)</script>', convert(t, "html", "rec"), re.S)[1])
    assert (page["timeline"]["seen"], len(page["timeline"]["calls"])) == (21256, 20000)
    assert sum(call[-1] == "deep" for call in page["timeline"]["calls"]) == 256
    assert len(page["latencies"]) == 257 and sum(series["count"] for series in page["latencies"]) == 21256


def test_record_is_checked(t):
    many = "".join(f', "f{i}", 1' for i in range(129))
    for call, message in [('record(execname())', "string literal"), ('record("e", "f")', "a name and a value"),
                          ('record("e", "f", 1, "f", 2)', "already has"), ('record("e\\n")', "control characters"),
                          ('record("e", "f:stack", 1)', "takes a string"), ('record("")', "empty"),
                          (f'record("e"{many})', "at most 128")]:
        expect(t.stap("-p3", "-e", f"probe begin {{ {call} }}"), status=1, stderr=message)


def test_record_of_a_probe_point(t):
    t.compile(DATA / "numbered.c")
    t.module("-e", """function note() { record() }
        probe begin { record() }
        probe kernel.trace("sys_enter") { if (pid() == target() && $id == 140) note() }
        probe kernel.function("__x64_sys_getpriority").return { if (pid() == target()) record() }""", name="points")
    t.module("-e", 'function record(x) { println("mine ", x) } probe oneshot { record("own") }', name="own")
    result = expect((yield "staprun -c './numbered 1 1' points.ko && staprun own.ko"))
    assert re.fullmatch(r'begin\nkernel.trace\("(\w+:)?sys_enter"\) NR 140 \(4d(, \w+){5}\)\n'
                        r'kernel.function\("__x64_sys_getpriority.*"\).return return=-22\nmine own\n', result.stdout), \
        result


@options(slow=True, timeout=900)
def test_the_whole_system(t):
    t.module("-e", 'probe kernel.trace("*") { record() }', name="all")
    expect((yield "staprun -b 16 --record rec -c 'ls /' all.ko"))
    convert(t, "ctf", "rec", "-o", "ctf")
    events = events_of(t, "rec")
    assert len(expect(t.run("babeltrace2", "ctf")).stdout.splitlines()) == len(events)
    assert len({event["event"] for event in events}) > 30
    assert any("sched_process_exec" in event["event"] and event["comm"] == "ls" for event in events)
