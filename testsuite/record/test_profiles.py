# SPDX-License-Identifier: GPL-2.0-or-later
"""What stap-convert makes of folded text."""
import re

from harness.browser import Browser
from harness.tools import expect, options

BEFORE = "app;main;parse 30\napp;main;render;draw 50\napp;main;gone 20\n"
AFTER = "app;main;parse 150\napp;main;render;draw 40\napp;main;std::map<a, b>::find 10\n"


def convert(t, form, *arguments):
    (t.folder / "before").write_text(BEFORE)
    (t.folder / "after").write_text(AFTER)
    return expect(t.run("stap-convert", "--to", form, *arguments)).stdout


def test_pprof_agrees_with_go(t):
    convert(t, "pprof", "--unit", "microseconds", "after", "-o", "after.pb.gz")
    top = expect(t.run("go", "tool", "pprof", "-top", "-unit=us", "-symbolize=none", "after.pb.gz")).stdout
    rows = {name: (int(own), int(total)) for own, total, name in
            re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)us +\S+% +(.*)$", top, re.M)}
    assert rows == {"main": (0, 200), "parse": (150, 150), "render": (0, 40), "draw": (40, 40),
                    "std::map<a, b>::find": (10, 10)}, top
    assert re.search(r"200\S* \( *100%\): app", expect(t.run("go", "tool", "pprof", "-tags", "after.pb.gz")).stdout)


def test_a_comparison_as_text(t):
    assert sorted(convert(t, "folded", "--base", "before", "after").splitlines()) == [
        "app;main;gone 20 0", "app;main;parse 30 150", "app;main;render;draw 50 40",
        "app;main;std::map<a, b>::find 0 10"]


def test_folded_text_as_people_save_it(t):
    (t.folder / "saved").write_bytes(b"\xef\xbb\xbf" + AFTER.replace("\n", " \r\n\r\n").strip().encode())
    assert convert(t, "folded", "saved") == AFTER
    (t.folder / "bad").write_text("a;b 1\na;b many\n")
    expect(t.run("stap-convert", "--to", "folded", "bad"), "", status=1, stderr="bad .*line 2 does not end in a count")


@options(slow=True)
def test_a_comparison_in_a_browser(t):
    convert(t, "flamegraph", "--base", "before", "after", "-o", "change.html")
    with Browser(t.folder) as browser:
        def colour(name):
            fill = browser.value(f"getComputedStyle(document.querySelector('[data-name={name}] rect')).fill")
            red, _, blue = map(int, re.findall(r"\d+", fill))
            return "red" if red > blue else "blue" if blue > red else "grey"

        browser.open(t.folder / "change.html")
        assert [colour(name) for name in ("parse", "draw", "main")] == ["red", "blue", "grey"]
        assert "parse (150 samples, 75.00%; +45.00 points since the base)" in browser.texts("title")
        assert "20.00% of the base was in stacks that have gone" in browser.texts("#details")[0]
        browser.click("[data-name=render] rect")
        assert round(browser.box("[data-name=draw] rect")["width"]) == 1180
        browser.click("#reset")
        browser.click("#search")
        browser.call("Input.insertText", text="map<")
        assert browser.texts("#matched") == ["Matched: 5.0%"] and not browser.problems
