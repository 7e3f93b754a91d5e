# SPDX-License-Identifier: GPL-2.0-or-later
"""What happens past each limit of doc/user-programs.md."""
import pathlib
import re

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


def test_frames(t):
    t.compile(DATA / "host.c")
    script = """probe process("./host").function("descend") { if (!$depth && !$jump) print_ubacktrace_brief() }"""
    result = expect((yield quote("staprun", t.module("-DMAXBACKTRACE=5", "-e", script), "-c", "./host descend 30")))
    assert re.fullmatch(r"(descend\+0x\w+\n){5}", result.stdout), result


@options(slow=True, in_matrix=True)
def test_calls_in_progress(t):
    """100 threads are each 50 calls deep. In the second run there is room for only some of their strings."""
    t.compile(DATA / "excess.c")
    script = """global right, wrong
        probe process("./excess").function("descend").return {
          if (@entry(sprint($depth)) == sprint($return)) right++ else wrong++
        }
        probe end { printdln(" ", right, wrong) }"""
    modules = [t.module(*limit, "-e", script) for limit in ([], ["-DMAXSTRINGLEN=2048", "-DSTP_MAXMEMORY=5000"])]
    result = expect((yield "; ".join(quote("staprun", "-b1", module, "-c", "./excess calls") for module in modules)))
    everything, _, right, wrong = map(int, result.stdout.split())
    skipped = int(re.search(r"(\d+) probe hit.s. were skipped: there was no room", result.stderr)[1])
    assert everything == 5000 and 2000 < right < 2500 and not wrong and right + skipped == 5000, result


@options(slow=True, timeout=600)
def test_files(t):
    t.compile(DATA / "excess.c")
    module = t.module("-e", """probe process("./excess").function("marked") { println(usymname(uaddr())) }
        probe syscall.msync { if (pid() == target()) print(usymname(start) == "" ? "?" : "") }""")
    expect((yield quote("staprun", module, "-c", "./excess files")), "marked\nmarked\n",
           stderr="too many files were seen")


@options(slow=True, timeout=600)
def test_addresses(t):
    """Inside its process, an address still has its name."""
    t.compile(DATA / "excess.c")
    module = t.module("-DSTP_NO_OVERLOAD", "-e", """global named
        probe process("./excess").function("marked") { named += usymname(ustack(1)) == "main" }
        probe end { println(named) }""")
    expect((yield quote("staprun", module, "-c", "./excess addresses")), "135001\n", stderr="too many were seen")


@options(slow=True, in_matrix=True)
def test_searches_of_a_large_memory_map_spend_the_budget(t):
    """Each passes 20,000 areas on its way to the C library, at 256 of the run's 36 million steps each."""
    t.compile(DATA / "excess.c")
    module = t.module("-DSTP_NO_OVERLOAD", "-e", """global rounds
        probe syscall.getppid { if (pid() == target()) while (umodaddr(uaddr())) rounds++ }
        probe error { println(rounds >= 6 && rounds <= 36000000 / (20000 * 256) + 1) }""")
    expect((yield quote("staprun", module, "-c", "./excess areas")), "1\n", 1, "MAXACTION exceeded")


@options(slow=True)
def test_tables(t):
    """The C library's tables fit, and the program's 5 MB of names do not."""
    (t.folder / "names.c").write_text("".join(f"char {'long' * 250}{i} = 1;\n" for i in range(5000)))
    t.compile(DATA / "host.c", "names.c", "-g0")
    module = t.module("-DSTP_MAXMEMORY=4500", "-e", """
        probe process("./host").library("libc.so*").function("getppid") { println(usymname(uaddr())) }""")
    expect((yield quote("staprun", module, "-b", "1", "-c", "./host write >/dev/null")), "getppid\n",
           stderr=r"no stacks or names for \S*/host: .*raise it with -DSTP_MAXMEMORY")


def test_callees_are_bounded(t):
    """Each function calls the next 8 times, so 8 ** 5 calls are 5 deep."""
    functions = ["volatile int n; void f6(void) { n++; }"]
    functions += [f"void f{level}(void) {{ {f'f{level + 1}(); ' * 8} n++; }}" for level in range(5, 0, -1)]
    (t.folder / "fan.c").write_text("\n".join([*functions, "int main(void) { f1(); }"]))
    point = f'process("{t.compile("fan.c", "-fno-inline")}").function("f1")'
    assert 'callee("f5@' in expect(t.stap("-l", f"{point}.callees(4)")).stdout
    expect(t.stap("-l", f"{point}.callees(5)"), "", 1, "more than 20000 calls")
