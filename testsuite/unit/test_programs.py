# SPDX-License-Identifier: GPL-2.0-or-later
"""Each NAME_test.c here is a cmocka program."""
import pathlib

from harness import expect


def runner(name):
    def test(t):
        result = expect(t.run(t.build / "unit" / name))
        assert "PASSED" in result.stdout + result.stderr, result
    return test


for source in sorted(pathlib.Path(__file__).parent.glob("*_test.c")):
    globals()[f"test_{source.stem}"] = runner(source.stem)
