# SPDX-License-Identifier: GPL-2.0-or-later
"""The library as a whole: its reference, and other people's tapsets."""
import json
import re

from harness import expect, options, quote
from harness.tools import SOURCE


def reference(t, *arguments):
    expect(t.run(SOURCE / "scripts/make-reference", "reference", *arguments))
    return t.folder / "reference"


def test_reference_keeps_text_as_text(t):
    (t.folder / "mine").mkdir()
    (t.folder / "mine/own.stp").write_text(
        "// About <b>.\n\n/**\n * sfunction f - Sums a\\b & <c>\n * @x: first\n *\n * .SH more\n */\n"
        'function f:long(x:long) { return x }\n@define m %( b = "c = 1" %)\n'
        "/** probe p.q - Fires */\nprobe p.q = r { a = 1; @m }\nprobe r = begin { d = 1 }\n")
    folder = reference(t, "--tapsets", "mine")
    page, web = (folder / "man3/function::f.3stap").read_text(), (folder / "tapsets.html").read_text()
    assert "function::f \\- Sums a\\eb & <c>\n" in page and "\n\\&.SH more\n" in page and "f:long(x:long)" in page
    assert "Sums a\\b &amp; &lt;c&gt;" in web and "About &lt;b&gt;." in web and "Variables: a, b, d." in web


def test_other_tapsets(t):
    for folder, text in ("one", "function mine() { return 4 }"), ("two", "probe theirs = begin { n = 5 }"):
        (t.folder / folder).mkdir()
        (t.folder / folder / "own.stp").write_text(text)
    script = "probe theirs { print(mine() + n) }"
    expect(t.stap("-p2", "-I", "one", "-I", "two", "-e", script))
    expect(t.stap("-p2", "-I", "one", "-e", script, env={"SYSTEMTAP_TAPSET": str(t.folder / "two")}))
    expect(t.stap("-p2", "-I", "two", "-e", script), status=1, stderr="no function 'mine'")


@options(each_kernel=True, slow=True)
def test_documented_variables_build(t):
    tables = "".join(path.read_text() for path in (SOURCE / "testsuite/tapsets/data").glob("*.events"))
    script = []
    for page in (reference(t) / "man3").glob("probe::*"):
        alias, variables = page.stem[7:], re.search(r"Variables: (.*)\.", page.read_text())
        if variables and re.search(rf"^{re.escape(alias)}\s", tables, re.M):
            script.append(f"probe {alias} {{ print({variables.group(1)}) }}")
    assert len(script) > 200
    (t.folder / "all.stp").write_text("\n".join(script))
    t.module("all.stp")


JSON = r"""
probe begin {
    json_set_prefix("demo"); json_add_numeric_metric("n", "a number", "count"); json_add_string_metric("s", "")
    json_add_array("a", "rows"); json_add_array_numeric_metric("a", "x", "", "")
    json_add_array_string_metric("a", "y", "")
}
probe json_data {
    @json_output_data_start
    @json_output_numeric_value("n", -3)
    @json_output_string_value("s", "q\"\\\n")
    for (i = 0; i < 40; i++) {
        @json_output_array_numeric_value("a", sprintf("%02d", i), "x", i)
        @json_output_array_string_value("a", sprintf("%02d", i), "y", "v")
    }
    @json_output_data_end
}
"""


def test_json(t):
    command = "cd /proc/systemtap/metrics && cat metadata.json && echo @ && cat data.json"
    result = expect((yield quote("staprun", t.module("-e", JSON, name="metrics"), "-c", command)))
    described, data = map(json.loads, result.stdout.split("@"))
    assert data == {"n": -3, "s": 'q"\\\n', "a": [{"__id": f"{i:02}", "x": i, "y": "v"} for i in range(40)]}
    array, number, _ = described["metrics"]
    assert described["prefix"] == "demo" and [column["type"] for column in array["metrics"]] == ["integer", "string"]
    assert number == {"name": "n", "pointer": "/n", "type": "integer", "description": "a number", "units": "count"}
