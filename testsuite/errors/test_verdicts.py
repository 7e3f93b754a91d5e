# SPDX-License-Identifier: GPL-2.0-or-later
"""Small scripts that must be accepted, or refused by a certain pass.

A model wrote them, and the verdicts are SystemTap 4.8's. A line is [OPTIONS " :: "] SCRIPT. A script
that starts with a brace is the body of a begin probe, and the sign ⏎ stands for a newline.
"""
import pathlib
import re
import shlex

DATA = pathlib.Path(__file__).parent / "data"


def check(t, table, **statuses):
    wrong = []
    for line in (DATA / table).read_text().splitlines():
        flags, script = re.fullmatch(r"(?:(-.*?) :: )?(.*)", line).groups("")
        script = "probe begin " * script.startswith("{") + script.replace("⏎", "\n")
        for last_pass, status in statuses.items():
            result = t.stap("-" + last_pass, "-e", script, *shlex.split(flags))
            if result.status != status or (status and "error: " not in result.stderr):
                wrong.append(f"-{last_pass} {line}\n  status {result.status}: {result.stderr[:200]}")
    assert not wrong, "\n".join(wrong)


def test_accepted(t):
    check(t, "accepted.txt", p3=0)


def test_parsed(t):
    check(t, "parsed.txt", p1=0)


def test_syntax_errors(t):
    check(t, "syntax_errors.txt", p1=1)


def test_semantic_errors(t):
    check(t, "semantic_errors.txt", p1=0, p2=1)


def test_late_errors(t):
    check(t, "late_errors.txt", p2=0, p3=1)
