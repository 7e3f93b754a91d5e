# SPDX-License-Identifier: GPL-2.0-or-later
"""What an error says, and the forms of a file that must not cause one."""
from harness.tools import expect

CLEAN = '''#!/usr/bin/stap
@define twice(x) %( @x * 2 %)
global total // naïve
probe begin {
  total = @twice(21)  # comment
  println("é \\
ü", total)
}
'''


def refuse(t, script, *patterns, flags=()):
    (t.folder / "s.stp").write_text(script)
    return expect(t.stap("-p2", *flags, "s.stp"), status=1, stderr=patterns)


def test_place_and_caret(t):
    refuse(t, 'probe begin {\n\tprintln("é", 1 + "a")\n}\n',
           r's\.stp:2:19: error: type mismatch.*\n +2 \| \tprintln\("é", 1 \+ "a"\)\n +\| \t {17}\^\n')


def test_colour(t):
    assert "\033[" in refuse(t, "probe begin {", flags=["--color=always"]).stderr
    assert "\033[" not in refuse(t, "probe begin {").stderr

    def painted(setting):
        return t.stap("--color", "-p1", "-e", "probe {", env={"SYSTEMTAP_COLORS": setting}).stderr

    assert "\033[4merror:\033[0m" in painted("error=4:source=34") and "\033[34mprobe {" in painted("source=34")
    assert "\033[" not in painted("") + painted("error=red")


def test_several_errors(t):
    refuse(t, "probe begin { 1 + }\nfunction f( {}\nprobe end { if }\n", ":1:19: error", ":2:13: error", ":3:16: error")
    refuse(t, "probe begin { one() }\nprobe end { two() }\n", "no function 'one'", "no function 'two'")


def test_suggestions(t):
    refuse(t, "probe begin { println(execnmae()) }", "did you mean 'execname'")
    refuse(t, "probe begni { println(1) }", "did you mean 'begin'")
    refuse(t, 'probe disk.read = kernel.function("absent")? {} probe disk.* { println(1) }',
           "disk.read fits the wildcard, but has nothing to probe on this kernel")
    refuse(t, "global counts probe begin { count[1]++ }", "did you mean 'counts'")
    refuse(t, "global counts probe begin { delete count }", "did you mean 'counts'")
    refuse(t, "global s probe begin { println(@cuont(s)) }", "did you mean '@count'")


def test_chain_of_macros(t):
    refuse(t, '@define inner %( 1 + "a" %)\n@define outer %( @inner %)\nprobe begin { println(@outer) }\n',
           r"(?s):1:22: error.*:2:18: note: in the expansion of @inner.*:3:23: note: in the expansion of @outer")


def test_chain_of_aliases(t):
    refuse(t, "probe inner = begin { println($x) }\nprobe outer = inner {}\nprobe outer {}\n",
           r"(?s):1:31: error.*:2:15: note: through the alias inner.*:3:7: note: through the alias outer")


def test_pasted_characters(t):
    refuse(t, "probe begin { println(\u201chi\u201d) }", r":1:23: error: .*curly quote \(U\+201C\)")
    refuse(t, "probe\u00a0begin { }", r":1:6: error: .*no-break space \(U\+00A0\)")
    (t.folder / "wide.stp").write_text(CLEAN, encoding="utf-16")
    expect(t.stap("-p2", "wide.stp"), status=1, stderr="UTF-16")


def test_saved_in_other_ways(t):
    def analysed(name, text):
        (t.folder / name).write_bytes(text.encode())
        return expect(t.stap("-p2", name)).stdout

    clean = analysed("clean.stp", CLEAN)
    assert "total" in clean
    for text in CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), "\ufeff" + CLEAN, CLEAN.rstrip():
        assert analysed("other.stp", text) == clean, ascii(text)
    assert analysed("a name with spaces.stp", CLEAN) == clean


def test_error_in_embedded_c(t):
    (t.folder / "s.stp").write_text("function f() %{\n\n  no_such_name++;\n%}\nprobe begin { f() }\n")
    expect(t.stap("-g", "-p4", "s.stp"), status=1, stderr=r"s\.stp:3:\d+: error: .*no_such_name")


def test_other_peoples_tapsets(t):
    (t.folder / "broken.stp").write_text("function half( {\n")
    (t.folder / "fine.stp").write_text('function mine() { n = "local"; return n }\n')
    result = expect(t.stap("-I", ".", "-p2", "-e", "global n = 1 probe begin { println(mine(), n) }"))
    assert result.stderr.count("warning") == 1 and "broken.stp" in result.stderr, result


def test_warnings(t):
    script = "global spare function idle() {} probe begin { x = 1; println(y + 1) }"
    expect(t.stap("-p2", "-e", script), stderr=[
        "'spare' is never used", "'idle' is never called", "'x' is assigned and never read", "'y' is read and never"])
    assert not expect(t.stap("-w", "-p2", "-e", script)).stderr
    expect(t.stap("-W", "-p2", "-e", script), status=1)


def test_idle_probes(t):
    refuse(t, "probe begin { pid() }", ":1:15: warning: this statement has no effect",
           ":1:1: warning: this probe does nothing", "no probe of the script does anything")
    expect(t.stap("-t", "-p2", "s.stp"))


def test_guru_code_through_tapsets(t):
    (t.folder / "lib").mkdir()
    (t.folder / "lib/m.stpm").write_text("@define constant(name) %( @const(@name) %) @define one %( %{ 1 %} %)")
    (t.folder / "lib/f.stp").write_text("function risky() { return %{ /* guru */ 1 %} }"
                                        "function safe() { return @one }")
    for value in '@constant("1")', "@one", "risky()":
        refuse(t, f"probe begin {{ println({value}) }}", "needs guru mode", flags=["-Ilib"])
    expect(t.stap("-p2", "-Ilib", "-e", "probe begin { println(safe()) }"))


def test_pointers_of_two_types(t):
    task, file = '&@cast(0, "task_struct")', '&@cast(0, "file")'
    refuse(t, f"probe begin {{ println((pid() ? {task} : {file})->pid) }}", "C type of this value is not known")
    refuse(t, f"function f() {{ if (pid()) return {file}; return {task} }} probe begin {{ println(f()->pid) }}",
           "C type of this value is not known")


def test_a_return_that_takes_the_next_line(t):
    script = "global last function f(n) { if (n) return%s\n last = n } probe begin { f(1); print(last) }"
    expect(t.stap("-p2", "-e", script % ""), stderr="returns the value of the assignment below")
    assert not expect(t.stap("-p2", "-e", script % ";")).stderr
