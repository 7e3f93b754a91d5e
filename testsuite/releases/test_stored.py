# SPDX-License-Identifier: GPL-2.0-or-later
"""Files that release 0.1 stored still open, whole. make-fixtures made them from data/stored.stp."""
import contextlib
import json
import pathlib
import re
import shutil
import sqlite3

from harness import expect

DATA = pathlib.Path(__file__).parent / "data"
STORED = DATA / "0.1"
SIGNER = 'CN="Tapwright test key, not secret"'
RELEASES = ["6.1.0-59-cloud-amd64", "6.12.122+deb12-cloud-amd64"]
HISTOGRAM = f"""value |{'-' * 50} count
    0 |{' ' * 50} 0
  500 |{'@@@':50} 3
 1000 |{' ' * 50} 0

"""


def rows(path, query):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def test_recording(t):
    recording = STORED / "stored.rec"
    text = expect(t.run("stap-convert", "--to", "text", recording), stderr=r"\AWARNING: a warning\n\Z").stdout
    blocks = "".join(f"block number={n} size=700 mark=0xbeef total={700 * n} by=dd stack=\n" for n in (1, 2, 3))
    assert re.sub(r"0xffffffff\w{8} ?", "", text) == f"begin set   -42|ff  |\n{blocks}{HISTOGRAM}end 3\n", text

    lines = expect(t.run("stap-convert", "--to", "jsonl", recording)).stdout.splitlines()
    events = [json.loads(line) for line in lines]
    assert [(event["event"], event["comm"]) for event in events] == [
        ("printf_0", "staprun"), *[("block", "dd")] * 3, ("stap_warning", "staprun"), ("stap_text", "staprun"),
        ("printf_2", "staprun")], events
    assert [event["time"] for event in events] == sorted(event["time"] for event in events)
    for number, event in enumerate(events[1:4], 1):
        assert len(event["fields"].pop("stack").split()) == 4
        assert event["fields"] == {
            "number": number, "size": 700, "mark": 0xbeef, "total": 700 * number, "by": "dd",
            "stack_symbols": "entry_SYSCALL_64_after_hwframe;do_syscall_64;ksys_read;vfs_read"}, event

    expect(t.run("stap-convert", "--to", "sqlite", recording, "-o", "events.db"))
    header = dict(rows(t.folder / "events.db", "SELECT * FROM _recording"))
    assert (header["release"], header["arch"], header["script"]) == (RELEASES[0], "x86_64", "stored.stp"), header


def test_bundle(t):
    bundle = shutil.copy(STORED / "stored.bundle", t.folder)
    info = expect(t.run("staprun", "--info", bundle)).stdout
    assert re.findall(r"^kernel: +(.*)", info, re.M) == RELEASES, info
    for line in f"signer:    {SIGNER}", "parameter: string label", 'probe:     kernel.function("read_zero").return':
        assert info.count(line) == 2, info
    expect(t.run("stap-sign", "trust", "--db", "trusted", STORED / "key.der"))
    expect(t.run("stap-sign", "verify", "--db", "trusted", "stored.bundle"),
           "".join(f"stored.bundle ({release}): signed by {SIGNER}\n" for release in RELEASES))

    # Adding a kernel leaves the others' modules as they were.
    others = f"SELECT release, image FROM modules WHERE release != '{t.kernel_paths()[0]}'"
    before = rows(bundle, others)
    expect(t.stap("--bundle", bundle, "-m", "stored", DATA / "stored.stp"))
    assert before and rows(bundle, others) == before


def test_coverage_database(t):
    (t.folder / "tapwright").mkdir()
    database = shutil.copy(STORED / "coverage.db", t.folder / "tapwright" / f"{t.kernel_paths()[0]}.db")
    old = "SELECT * FROM counts WHERE file LIKE '/opt/tapwright/%' ORDER BY file, type, name"
    before = rows(database, old)
    assert sorted(row[3] for row in before if row[4]) == ["backtrace/0", "execname/0", "pid/0", "target/0", "warn/1"]
    # The total is the script's five, and this one.
    expect(t.stap("-qp2", "-e", "probe begin { println(tid()) }", env={"SYSTEMTAP_DIR": str(t.folder)}),
           stderr=r": 6 of \d+ functions")
    assert rows(database, old) == before


def test_key_database(t):
    shutil.copytree(STORED / "keys", t.folder / "keys")
    assert expect(t.run("stap-sign", "export", "--db", "keys")).raw == (STORED / "key.der").read_bytes()
    module = t.module("--sign-module=keys", "-e", "probe oneshot { println(1) }", name="signed")
    expect(t.run("stap-sign", "trust", "--db", "trusted", STORED / "key.der"))
    expect(t.run("stap-sign", "verify", "--db", "trusted", module.name), f"signed.ko: signed by {SIGNER}\n")
