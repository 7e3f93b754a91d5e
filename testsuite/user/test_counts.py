# SPDX-License-Identifier: GPL-2.0-or-later
"""One call, or one run of a line, is one hit."""
import pathlib
import re

from harness import expect, options, quote
from harness.builds import build_each, expect_rows, run_each

DATA = pathlib.Path(__file__).parent / "data"
RUNS = {number: int(found[1]) for number, text in enumerate((DATA / "counts.c").read_text().splitlines(), 1)
        if (found := re.search(r"RUNS (\d+)", text))}
REPORT = """global hits
    function hit(name) { hits[execname(), name]++ }
    probe end { foreach ([p, name] in hits) printdln(" ", p, name, hits[p, name]) }"""


def test_loops_copies_and_choices(t):
    names = build_each(t, DATA / "counts.c", "-fno-builtin", "-fno-pie", "-no-pie")
    module = t.module("-e", REPORT + """
        probe process("./c-*").function("{once,inlined}_*") { hit(ppfunc()) }
        probe process("./c-*").function("once_*").return { hit(ppfunc() . ".return" . @entry("")) }
        probe process("./c-*").library("libc.so*").function("{memcpy,memset}") {
          if (ulong_arg(3) == 1234) hit(ppfunc())
        }""" + "".join(f'probe process("./c-*").statement("lines@counts.c:{line}") {{ hit("{line}") }}'
                       for line in RUNS))
    calls = {"once_drain": 2, "once_count_down": 2, "once_inlines": 1, "once_chosen": 4}
    wanted = {**calls, **{f"{name}.return": count for name, count in calls.items()}, "inlined_get": 7,
              "inlined_drain": 1, "inlined_use": 3, "memcpy": 4, "memset": 4, **RUNS}
    expect_rows((yield quote("staprun", module, "-c", run_each(names))), names,
                {str(name): (count,) for name, count in wanted.items()})


@options(x86_only=True)
def test_shared_code_is_named(t):
    (t.folder / "twins.c").write_text(
        "__attribute__((noinline)) int left(int x) { return 3 * x; }\n"
        "__attribute__((noinline)) int right(int x) { return 3 * x; }\n"
        '__attribute__((target_clones("avx2", "default"))) int work(int x) { return x; }\n'
        "int main(int n, char **v) { return left(n) + right(n) + work(n); }\n")
    t.compile("twins.c", "-fno-ipa-icf", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all")
    for point, sharers in ('function("right")', "right with left"), ('library("libc*").function("memcpy")', "memmove"):
        expect(t.stap("-p2", "-e", f'probe process("./twins").{point} {{ exit() }}'), stderr=f"same code: .*{sharers}")
    quiet = expect(t.stap("-p2", "-e", 'probe process("./twins").library("libc*").function("read") { exit() }'))
    assert not quiet.stderr, quiet
    t.compile("twins.c", "-g0")
    clones = expect(t.stap("-p2", "-e", 'probe process("./twins").function("work") { exit() }'))
    assert clones.stdout.count("/* <-") == 2, clones


def test_a_vectorised_line_is_named(t):
    (t.folder / "sum.c").write_text("int a[999], b[999];\nint main(int n, char **v) {\n"
                                    "for (int i = 0; i < n; i++)\na[i] += b[i];\n}\n")
    t.compile("sum.c", "-O3")
    expect(t.stap("-p2", "-e", 'probe process("./sum").statement("main@sum.c:4") { exit() }'), stderr="vectorised")


def test_copies_of_a_kernel_statement(t):
    (t.folder / "source").mkdir()
    (t.folder / "source/unrolled.c").write_text("""#include <linux/module.h>
        static volatile int sink;
        static int run(const char *text, const struct kernel_param *parameter) {
          for (int i = 0; i < 3; i++)
            sink = i;
          return 0;
        }
        static int last(char *text, const struct kernel_param *parameter) { return 0; }
        static const struct kernel_param_ops operations = { .set = run, .get = last };
        module_param_cb(run, &operations, NULL, 0200);
        MODULE_LICENSE("GPL");""")
    probed = t.kernel_module("unrolled", t.folder / "source", "obj-m := unrolled.o\nccflags-y := -g -funroll-loops\n"
                             "ccflags-y += $(call cc-option,-fno-toplevel-reorder)\n")
    module = t.module("-e", f'global runs probe module("{probed}").statement("run@unrolled.c:5") {{ runs++ }}')
    expect((yield "insmod unrolled.ko && " + quote("staprun", module, "-c", "echo >/sys/module/unrolled/parameters/run")
            + "; rmmod unrolled"), "runs=3\n")
