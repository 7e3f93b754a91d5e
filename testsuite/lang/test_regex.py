# SPDX-License-Identifier: GPL-2.0-or-later
"""Random regular expressions against Python's, and one that would stall a backtracking matcher."""
import random
import re

from harness.tools import expect, quote


def pattern(choose, depth):
    def piece():
        atom = f"({pattern(choose, depth - 1)})" if depth and choose([0, 0, 1]) else choose(["a", "b", ".", "[^a]"])
        return atom + choose(["", "", "", "*", "+", "?", "{2}", "{0,2}", "{2,}"])
    return "|".join("".join(piece() for _ in range(choose([1, 2, 3]))) for _ in range(choose([1, 1, 2])))


def leftmost_longest(expression, text):
    for start in range(len(text) + 1):
        for end in range(len(text), start - 1, -1):
            if re.fullmatch(expression, text[start:end]):
                return text[start:end]
    return "-"


def test_regex(t):
    choose = random.Random(1).choice
    patterns = [pattern(choose, 2) for _ in range(40)]
    texts = ["".join(choose("aabc") for _ in range(length)) for length in range(8) for _ in range(2)]
    script = "function match_all(text) {\n" \
        + "".join(f'println(text =~ "{each}" ? matched(0) : "-")\n' for each in patterns) \
        + "}\nprobe oneshot {\n" + "".join(f'match_all("{text}");\n' for text in texts) \
        + 'println(sprintf("%0120d", 0) =~ "^(0*)*(0+)+(0|00)*1")\n}'
    expected = "".join(leftmost_longest(each, text) + "\n" for text in texts for each in patterns)
    expect((yield quote("staprun", t.module("-e", script))), expected + "0\n")
