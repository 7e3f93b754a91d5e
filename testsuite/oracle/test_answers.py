# SPDX-License-Identifier: GPL-2.0-or-later
"""Tapwright prints what SystemTap 5.6 printed, except as the manual says. `make check-oracle` asks it again."""
import collections
import pathlib
import re

from harness import KERNELS, SOURCE, expect, options
from harness.peers import Peers
from oracle import answers, calls, examples, library

ON_ITS_KERNEL = {"kernels": KERNELS[:1], "x86_only": True, "stock_only": True}
# These read as far as the process ids that the subject keeps in memory, or the machine's load.
VARIES = re.compile(r"buffer_quoted.* ; (268435(456|488|520|552|584)|room\(\)( \+ (0|32|64|96|128))?) ; 1000( ; 1000)?$"
                    r"|^get_loadavg_index.* ; [012]$")
Difference = collections.namedtuple("Difference", "question theirs ours reason")


def differences(subject):
    """Each has three regular expressions, and the words that begin its row in the manual."""
    lines = (answers.DATA / f"{subject}.differences").read_text().splitlines()
    return [Difference(*re.split(r"\s+::\s+", line)) for line in lines if line and not line.startswith("#")]


def unlisted(subject, pairs):
    """Of (question, their answer, ours), those that differ for no known reason."""
    known = differences(subject)
    return [pair for pair in pairs if pair[1] != pair[2] and not any(
        re.match(one.question, pair[0]) and re.search(one.theirs, pair[1], re.S) and re.search(one.ours, pair[2], re.S)
        for one in known)]


def report(pairs):
    by_name = {re.match(r"[\w.]*", pair[0])[0] + pair[0][-8:] * (" " not in pair[0]): pair for pair in pairs}
    return f"{len(pairs)} differ:\n" + "\n".join(ascii([text[:300] for text in pair]) for pair in by_name.values())


def test_the_manual_has_each_difference(t):
    manual = (SOURCE / "doc/from-systemtap.md").read_text()
    missing = {one.reason for subject in ("calls", "library") for one in differences(subject)
               if f"| {one.reason}" not in manual}
    assert not missing, missing


def parts(records):
    """A call's line, each of its variables, and its result under the number that it stands for."""
    found = {}
    for record in records:
        head, *variables = re.split(r"\t(?=\w+=)", record)
        if record.startswith("= "):
            text, _, number = record[2:].partition("\t")
            found[f"retstr {number}"] = text
        else:
            found["line"] = " & ".join(filter(None, [found.get("line"), head]))
            found |= dict(variable.split("=", 1) for variable in variables)
    return found


def compare_calls(t, bits, every):
    rows = answers.kept(f"calls{bits}")
    rows = [row for at, row in enumerate(rows) if at % every == 0 or row[0] != rows[at - 1][0]]
    made = [calls.Call(name, number, tuple(int(word, 16) for word in words.split())) for name, number, words,
            *_ in rows]
    (t.folder / "calls.stp").write_text(calls.script(answers.kept("variables")))
    expect((yield calls.command(t, "staprun", t.module("-w", "-DSTP_NO_OVERLOAD", "calls.stp"), bits, made)))
    seen, pairs = calls.records(t), []
    for at, (call, row) in enumerate(zip(made, rows), 1):
        theirs, ours = parts(row[3:]), parts(seen.get(at, []))
        # A result can vary, and a variable that is part of the line is judged with it.
        pairs += [(f"{call.name}.{part.split()[0]} {bits} {call}", text, ours.get(part, "")) for part,
                  text in theirs.items()
                  if part == "line" or part in ours and (theirs.get("line") == ours.get("line") or not text or
                                                         text not in theirs.get("line", ""))]
    assert not (unknown := unlisted("calls", pairs)), report(unknown)
    lines = [theirs == ours for question, theirs, ours in pairs if ".line " in question]
    assert len(lines) > 20000 / every and sum(lines) > 0.9 * len(lines)


@options(**ON_ITS_KERNEL)
def test_some_calls(t):
    yield from compare_calls(t, 64, 23)


@options(**ON_ITS_KERNEL, slow=True, timeout=600)
def test_every_call(t):
    yield from compare_calls(t, 64, 1)


@options(**ON_ITS_KERNEL, slow=True, timeout=600)
def test_every_call_of_a_32_bit_process(t):
    yield from compare_calls(t, 32, 1)


@options(**ON_ITS_KERNEL, slow=True)
def test_the_library(t):
    subject, arguments = library.build(t)
    expect((yield library.command("staprun", t.module(*arguments, name="library"), subject)))
    ours = library.answers(t)
    theirs = answers.kept("library")
    assert ours.keys() == theirs.keys() and len(ours) > 9000
    assert not (unknown := unlisted("library", [(key, theirs[key], ours[key]) for key in ours
                                                if not VARIES.search(key)])), report(unknown)


@options(**ON_ITS_KERNEL, slow=True)
def test_systemtaps_examples(t):
    folder, workload = Peers(t).examples, examples.build_workload(t)
    modules = {name: t.module(*examples.arguments(folder, name, workload), name=examples.module_name(name))
               for name in examples.EXAMPLES}
    expect((yield examples.command("staprun", modules.values(), workload)))
    for name, theirs in answers.kept("examples").items():
        ours = examples.steady(name, pathlib.Path(f"{modules[name]}.out").read_text())
        assert ours == theirs != [], (name, theirs, ours)
