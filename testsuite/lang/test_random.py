# SPDX-License-Identifier: GPL-2.0-or-later
"""Random programs against an evaluation in Python. TAPWRIGHT_SEED picks other programs."""
import os

from harness.random_scripts import OPTIONS, script_for
from harness.tools import expect, options, quote

FIRST_SEED = int(os.environ.get("TAPWRIGHT_SEED", "0"))
PROGRAMS_IN_A_MODULE = 8
# A body of over 64 statements is compiled in pieces.
LENGTHENING = 'print("");' * 65


def compare(t, first, modules, padding=""):
    commands, expected = [], ""
    for start in range(first, first + modules * PROGRAMS_IN_A_MODULE, PROGRAMS_IN_A_MODULE):
        text, output = script_for(range(start, start + PROGRAMS_IN_A_MODULE), padding)
        script = t.folder / f"seed{start}.stp"
        script.write_text(text)
        for flags in [], ["-u"]:
            commands += [quote("echo", script.name, *flags), quote("staprun", t.module(*OPTIONS, *flags, script))]
            expected += " ".join([script.name, *flags]) + "\n" + output
    expect((yield " && ".join(commands)), expected)


def test_a_few(t):
    yield from compare(t, FIRST_SEED, 1)


@options(slow=True, kernels=["6.1"])
def test_many(t):
    yield from compare(t, FIRST_SEED + 100, 12)


def test_long_bodies(t):
    yield from compare(t, FIRST_SEED + 200, 6 if t.is_thorough else 1, LENGTHENING)
