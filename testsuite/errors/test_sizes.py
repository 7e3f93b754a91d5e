# SPDX-License-Identifier: GPL-2.0-or-later
"""The translator's limits, and scripts whose naive analysis would never end."""
from harness.tools import expect


def translate(t, script):
    (t.folder / "s.stp").write_text(script)
    return t.stap("-p3", "s.stp", timeout=60)


def begin(code):
    return f"probe begin {{ {code} }}\n"


def chain(count, link):
    return "".join(link.replace("THIS", str(i)).replace("NEXT", str(i + 1)) + "\n" for i in range(count))


def test_past_each_limit(t):
    many = 100000
    for script, message in [
        ("#" * (16 << 20) + "\n", "at most 16 MiB"),
        (begin("println(" + "(" * many), "nest more than 2000"),
        (begin("{" * many), "nest more than 2000"),
        (begin("println(" + "-!" * many), "nest more than 2000"),
        (begin("println(1" + "+1" * many + ")"), "nest more than 2000"),
        (begin("if (1) 1 else " * many), "nest more than 2000"),
        (begin("$a" + "->b" * many), "nest more than 2000"),
        ("probe " + "{" * many, "nest more than 2000"),
        ("probe a" + ".{a,b}" * 40 + " {}", "more than 10000 probe points"),
        ("%( 1 == 1 %? " * many, "conditionals nest more than 100"),
        (chain(200, "@define mTHIS %( @mNEXT %)") + "@m0", "macros nest more than 100"),
        (chain(60, "@define mTHIS %( @mNEXT @mNEXT %)") + "@define m60 %( %) @m0", "more than 2000000 tokens"),
        ("@define d(x) %( @x @x %)" + "@d(" * 60 + "1" + ")" * 60, "more than 2000000 tokens"),
        (chain(100, "probe aTHIS = aNEXT {}") + "probe a0 {}", "more than 64 deep"),
        (chain(60, "probe aTHIS = aNEXT?, aNEXT? {}") + "probe a0 {}", "more than 200000 probe points"),
        (chain(600, "function fTHIS() { fNEXT() }") + "function f600() {}" + begin("f0()"), "more than 500 deep"),
        (chain(20, "function fTHIS() { return " + "!" * 1900 + "fNEXT() }") + "function f20() { return 1 }"
         + begin("println(f0())"), "8000 levels"),
        (begin("println(v0)" + chain(1100, "vTHIS = vNEXT") + "v1100 = 1"), "more than 1000 variables"),
        (begin("println(1" + ", 1" * 128 + ")"), "at most 128 arguments"),
        ("global a " + begin("a[1" + ", 1" * 9 + "] = 1"), "at most 9 keys"),
        ("global a[1073741825]", "from 1 to 1073741824"),
        ("global s " + begin("println(@hist_linear(s, 0, 1024, 1))"), "at most 1024 buckets"),
        (begin('println("" =~ "(a{100}){100}")'), "more than 4000 steps"),
        (begin('println("" =~ "' + "(" * many + '")'), "nest more than 100"),
    ]:
        expect(translate(t, script), status=1, stderr=message)


def test_large_and_legal(t):
    for script in [
        begin("println(" + "(" * 900 + "pid()" + ")" * 900 + ")"),
        begin("x = pid(); println(x" + " + x" * 1900 + ")"),
        begin('s = execname(); println(s' + " . s" * 1900 + ")"),
        begin("x = pid(); println(" + "x ? " * 900 + "y" + " : 1" * 900 + ")"),
        begin("x = pid()" + " if (x == 1) println(1) else" * 1900 + " println(2)"),
        begin("v0 = 1\n" + chain(5000, "vNEXT = vTHIS")),
        begin("println(" + "@choose_defined(" * 100 + "1" + ", 2)" * 100 + ")"),
        "global a " + chain(100, "function fTHIS() { foreach (k+ in a) { fNEXT(); fNEXT() } }")
        + "function f100() { println(1) }" + begin("a[1] = 1; f0()"),
        "probe " + "**" * 30 + "x?, begin { println(1) }",
    ]:
        expect(translate(t, script))
