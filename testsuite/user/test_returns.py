# SPDX-License-Identifier: GPL-2.0-or-later
"""A return probe fires once for each return, with its own call's values, and changes nothing."""
import pathlib

from harness import expect, options, quote
from harness.builds import build_each, expect_rows, run_each

DATA = pathlib.Path(__file__).parent / "data"
# Calls, and returns.
EXITS = {"by_return": (6, 6), "by_tail_call": (6, 6), "by_pointer": (6, 6), "by_library": (6, 6), "by_ping": (4, 4),
         "by_pong": (3, 3), "by_entering_again": (4, 4), "by_cold_part": (6, 6), "by_table": (6, 6),
         "by_long_jump": (6, 3), "by_fork": (1, 2), "by_switching": (2, 2), "by_depth": (100, 100)}
PAIRS = """global calls, returns
    probe process(@1).function(@2).call { calls[execname(), ppfunc()]++ }
    probe process(@1).function(@2).return {
      if (returnval() == @entry(VALUE) + 1) returns[execname(), ppfunc()]++ else println("wrong ", pp())
    }
    probe end { foreach ([p, f] in calls) printdln(" ", p, f, calls[p, f], returns[p, f]) }"""
STRIPPED = ["gcc -O2 -rdynamic"]


@options(sample=True)
def test_each_way_out(t):
    names = build_each(t, DATA / "exits.c", "-fno-builtin", extra=STRIPPED)
    module = t.module("-e", PAIRS.replace("VALUE", "long_arg(1)"), "./e-*", "by_*")
    result = yield quote("staprun", module, "-c", run_each(names))
    expect_rows(result, names, EXITS)
    assert not result.stderr, result


def test_with_nothing_from_the_entry(t):
    names = build_each(t, DATA / "exits.c", "-fno-builtin", extra=STRIPPED)
    module = t.module("-e", """global returns
        probe process("./e-*").function("by_*").return { returns[execname(), ppfunc()]++ }
        probe end { foreach ([p, f] in returns) printdln(" ", p, f, returns[p, f]) }""")
    expect_rows((yield quote("staprun", module, "-c", run_each(names))), names,
                {name: counts[1:] for name, counts in EXITS.items()})


@options(slow=True, in_matrix=True)
def test_a_function_that_returns_twice(t):
    """A return probe that replaced the address would have setjmp save it."""
    t.compile(DATA / "exits.c", "-w", name="exits")
    module = t.module("-e", """global returns
        probe process("./exits").plt("_setjmp").return { returns[returnval()]++ }
        probe end { foreach (value+ in returns) printdln(" ", value, returns[value]) }""")
    expect((yield quote("staprun", module, "-c", "./exits")), "0 6\n")


def test_exceptions_cancellation_and_thunks(t):
    names = build_each(t, DATA / "throws.cc", "-ldl", "-fno-devirtualize")
    module = t.module("-e", PAIRS.replace("VALUE", "$x") + """
        probe process(@1).function("~Both") { calls[execname(), "~Both"]++ }
        probe process(@1).function("Both::by_thunk") { if (@choose_defined($this->step, 1) != 1) println("wrong this") }
        probe process(@1).plt("dlsym").return { calls[execname(), "dlsym"] += !!returnval() }""", "./t-*", "by_*")
    expect_rows((yield quote("staprun", module, "-c", run_each(names))), names,
                {"by_throw": (6, 3), "by_tail_throw": (6, 3), "by_cancel": (1, 0), "by_lookup": (1, 1),
                 "by_thunk": (6, 6), "~Both": (1, 0), "dlsym": (1, 0)})


def check_go(t, architecture):
    expect(t.run("go", "build", "-o", "gopher", DATA / "gopher.go", env={"GOARCH": architecture}))
    result, numbered = "returnval()", "long_arg(1) == $n"
    if architecture == "386":
        result, numbered = 'user_int(register("esp") + 4)', "1"
    elif ".abi0" not in t.run("nm", "gopher").stdout:
        # Before Go took to registers.
        result = 'user_long(register("sp") + 16)' if t.on_arm64 else 'user_long(register("rsp") + 8)'
        numbered = "refused()"
    module = t.module("-w", "-e", f"""global calls, right
        function refused() {{ try {{ println(long_arg(1)) }} catch (why) {{ return isinstr(why, "Go's stack") }} }}
        probe process("./gopher").function("main.{{triangle,risky}}") {{ calls += {numbered} }}
        probe process("./gopher").function("main.{{triangle,risky}}").return {{
          n = @entry($n)
          if ({result} == n * (n + 1) / 2) right++ else println("wrong")
        }}
        probe end {{ printdln(" ", calls, right) }}""")
    expect((yield quote("staprun", module, "-c", "./gopher")), "104 102\n")


@options(two_cpus=True)
def test_go(t):
    yield from check_go(t, "arm64" if t.on_arm64 else "amd64")


@options(x86_only=True, slow=True)
def test_32_bit_go(t):
    yield from check_go(t, "386")


@options(x86_only=True)
def test_callers_that_cannot_be_probed(t):
    t.compile(DATA / "made.c")
    module = t.module("-e", 'probe process("./made").function("by_*").return { printdln(" ", ppfunc(), $return) }')
    expect((yield quote("staprun", module, "-c", "./made")), "by_tail_call 2\nby_pointer 5\n",
           stderr="2 probe hit.s. were skipped: a function left by a jump")


@options(slow=True, in_matrix=True, timeout=600)
def test_fifty_thousand_calls_deep(t):
    (t.folder / "deep.c").write_text("volatile long sink;\n"
                                     "long down(long n) { sink = n ? down(n - 1) : 0; return n; }\n"
                                     "int main(void) { down(49999); }\n")
    t.compile("deep.c", "-fno-inline")
    module = t.module("-e", """global right
        probe process("./deep").function("down").return { right += $return == @entry($n) }""")
    expect((yield quote("staprun", module, "-c", "./deep")), "right=50000\n")
