# SPDX-License-Identifier: GPL-2.0-or-later
"""The library as a whole: its reference, and other people's tapsets."""
import collections
import json
import pathlib
import re

from harness import expect, options, quote
from harness.alias_tables import NEVER, rows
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


def public_names(t, option):
    lines = expect(t.stap(option)).stdout.splitlines()
    names = {name.strip() for line in lines for name in re.split(r" \+?= |[:(]", line)[0].split(",")}
    return {name for name in names if not name.startswith("_")}


def all_tests():
    """Each tool has a test of its own, which covers what is there for tools: their tapsets and macros."""
    tests = [path for pattern in ("*.stp", "*.py", "*.events", "library.txt")
             for path in (SOURCE / "testsuite").rglob(pattern)
             if not {"bench", "errors", "fuzz"} & set(path.relative_to(SOURCE).parts)]
    tools = [*(SOURCE / "examples").glob("*.stp"), *(SOURCE / "tapsets").glob("tool*.stpm")]
    return "".join(path.read_text() for path in tests + tools)


def test_every_function_has_a_page_and_a_test(t):
    functions, pages = public_names(t, "--dump-functions"), reference(t) / "man3"
    assert len(functions) > 500
    undocumented = {name for name in functions if not (pages / f"function::{name}.3stap").exists()}
    untested = functions - set(re.findall(r"(\w+)\(", all_tests()))
    assert not undocumented and not untested, f"no page: {sorted(undocumented)}\nno test: {sorted(untested)}"


def test_every_alias_has_a_page_and_a_test(t):
    aliases, pages = public_names(t, "--dump-probe-aliases"), reference(t) / "man3"
    assert len(aliases) > 500
    undocumented = {name for name in aliases if not any(
        (pages / f"probe::{form}.3stap").exists() for form in (name, re.sub(r"\.proc\d\.", ".proc.", name)))}
    named = {alias for alias, _ in rows()} | set(re.findall(r"(?:probe|,) ([\w.]+)", all_tests()))
    untested = {name for name in aliases - named if not name.startswith("perf.")}
    assert not undocumented and not untested, f"no page: {sorted(undocumented)}\nno test: {sorted(untested)}"


def test_perf_aliases_have_the_kernels_numbers(t):
    header = pathlib.Path("/usr/include/linux/perf_event.h").read_text()
    number = {name.lower(): int(value) for name, value in re.findall(r"PERF_(\w+)\s*= (\d+),", header)}
    listed = re.findall(r"^perf\.(\w+)\.(\S+) = perf.type\((\d+)\).config\((\d+)\)$",
                        expect(t.stap("--dump-probe-aliases")).stdout, re.M)
    assert {f"perf.{row[0]}.{row[1]}" for row in listed} == \
        {name for name in public_names(t, "--dump-probe-aliases") if name.startswith("perf.")}
    for family, event, kind, config in listed:
        parts = zip(("", "op_", "result_"), event.split("."), (0, 8, 16))
        assert int(kind) == number["type_" + {"hw": "hardware", "sw": "software"}.get(family, family)], event
        assert int(config) == sum(number[f"count_{family}_{prefix}{word}"] << shift for prefix, word, shift in parts)


def test_aliases_that_no_test_fires_are_listed(t):
    page = (SOURCE / "doc/tapsets.md").read_text()
    for alias, condition in rows():
        assert condition != NEVER or f"`{re.sub(r'(?<=proc2).*', '.*', alias)}`" in page, alias


@options(each_kernel=True, slow=True)
def test_documented_variables_build(t):
    aliases, script = {alias for alias, _ in rows(series=t.series())}, []
    for page in (reference(t) / "man3").glob("probe::*"):
        alias, variables = page.stem[7:], re.search(r"Variables: (.*)\.", page.read_text())
        if variables and alias in aliases:
            script.append(f"probe {alias} {{ print({variables.group(1)}) }}")
    assert len(script) > 400
    (t.folder / "all.stp").write_text("\n".join(script))
    t.module("all.stp")


@options(each_kernel=True, stock_only=True, slow=True, in_matrix=True)
def test_everything_translates_unoptimised(t):
    """-u keeps the variables that a script does not use, so each of them must exist."""
    tracepoints = expect(t.stap("-l", 'kernel.trace("*")')).stdout
    needs = {"ioblock_trace.bounce": "block_bio_bounce", "lock.contended": "contention_begin",
             "lock.contended.return": "contention_end"}
    families = collections.defaultdict(list)
    for alias in public_names(t, "--dump-probe-aliases"):
        if needs.get(alias, "") in tracepoints:
            families[alias.split(".")[0]].append(f"probe {alias} {{}}")
    scripts = ["\n".join(probes) for probes in families.values()]
    for name, parameters in re.findall(r"^(\w+)(?::\w+)? ?\((.*?)\)", expect(t.stap("--dump-functions")).stdout, re.M):
        values = ['""' if "string" in parameter else "0" for parameter in parameters.split(",") if parameter.strip()]
        scripts.append(f"probe begin {{ {name}({', '.join(values)}) }}")
    assert len(scripts) > 500
    results = [t.stap("-guw", "-p2", "-", stdin=script.encode()) for script in scripts]
    assert not any(result.status for result in results), "".join(result.stderr for result in results)[:5000]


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


def test_band_aid(t):
    script = """probe procfs("hit").write { cve_count_metric("hit"); cve_record_metric("last", strtol($value, 10)) }
                probe procfs("pause").write { cve_tmpdisable(1) }"""
    command = """cd /proc/systemtap/aid; echo 5 >hit; echo 7 >hit; grep -v '#' __prometheus | sort; echo 0 >cve_notify_p
                 echo -1 >cve_tmpdisabled_s; cat cve_enabled_p; echo >pause
                 until grep 1 cve_enabled_p; do sleep 0.2; done"""
    result = expect((yield quote("staprun", t.module("-e", script, name="aid"), "-o", "said", "-c", command)))
    assert result.stdout == 'cve_metrics{key="hit"} 2\ncve_metrics{key="last"} 7\n0\n1\n', result
    assert (t.folder / "said").read_text() == "aid mitigation loaded\n"
