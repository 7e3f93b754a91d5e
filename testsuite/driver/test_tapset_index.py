# SPDX-License-Identifier: GPL-2.0-or-later
"""Reading tapsets on demand changes nothing that a script can see."""
from harness import expect


def test_only_used_files_are_read_and_changes_are_seen(t):
    def analyse(script, *arguments):
        return t.stap("-p2", "-I.", "-e", script, *arguments)

    (t.folder / "a.stp").write_text('function pick() { print("a"); next }')
    (t.folder / "b.stp").write_text('function early() { print("e") } function pick() { print("b") }')
    (t.folder / "c.stp").write_text("%( $# == 1 %? function with_one() { print(1) } %)")
    (t.folder / "broken.stp").write_text("function {")
    script = "probe begin { early(); pick() }"
    cold, warm = expect(analyse(script), stderr="left out"), expect(analyse(script), stderr="left out")
    assert cold.stdout == warm.stdout and warm.stdout.index('"a"') < warm.stdout.index('"b"')
    expect(analyse("probe begin { with_one() }", "x"))
    expect(analyse("probe begin { with_one() }"), status=1)
    expect(analyse("probe begin { erly() }"), status=1, stderr="did you mean 'early'")
    assert "parsed 2 of" in expect(t.stap("-vvp1", "-I.", "-e", script)).stderr
    (t.folder / "a.stp").write_text("function added() { print(1) }")
    expect(analyse("probe begin { added() }"))
