# SPDX-License-Identifier: GPL-2.0-or-later
"""A value is right, or refused."""
import pathlib
import re

from harness import expect, options, quote
from harness.builds import build_each, expect_rows, run_each

DATA = pathlib.Path(__file__).parent / "data"
LATER = next(n for n, text in enumerate((DATA / "values.cc").read_text().splitlines(), 1) if "LATER" in text)


@options(sample=True)
def test_arguments_results_bases_and_semaphores(t):
    names = build_each(t, DATA / "values.cc", extra=["clang -O1 -fuse-ld=lld"])
    module = t.module("-e", f"""
        function say(name, text) {{ printdln(" ", execname(), name, text) }}
        @define or_refused(value, right) %( @choose_defined(@value, @right) %)
        probe process("./v-*").function("sum") {{ say("sum", sprintd(" ", $v->a, $v->b, $v->c)) }}
        probe process("./v-*").statement("sum@values.cc:{LATER}") {{ say("later", sprint(@or_refused($v->b, 2))) }}
        probe process("./v-*").function("make_small").return {{ say("small", sprintd(" ", $return->a, $return->c)) }}
        probe process("./v-*").function("make_owner").return {{
          say("owner", sprintd(" ", @or_refused($return->value, 8), @entry($n)))
        }}
        probe process("./v-*").function("take") {{
          say("take", sprintd(" ", int_arg(1) & 255, int_arg(6) & 255, int_arg(7), int_arg(10), $a, $j))
        }}
        probe process("./v-*").function("show") {{ say("show", sprintd(" ", $wider->value, $leaf->value)) }}
        probe process("./v-*").function("drop") {{ say("drop", sprint(@or_refused($dropped, 2))) }}
        probe process("./v-*").mark("step") {{ say("step", sprint($arg1)) }}""")
    expect_rows((yield quote("staprun", module, "-c", run_each(names))), names,
                {"sum": (1, 2, 3), "later": (2,), "small": (1, 3), "owner": (8, 8), "take": (1, 6, 7, 10, 1, 10),
                 "show": (50, 60), "drop": (2,), "step": (3,)})


@options(x86_only=True)
def test_a_32_bit_result_in_memory(t):
    (t.folder / "pair.c").write_text("struct one { int a; };\n"
                                     "struct one make(int a) { return (struct one){ a + 1 }; }\n"
                                     "int main(void) { return make(5).a + make(7).a - 14; }\n")
    t.compile("pair.c", "-O0", "-m32")
    module = t.module("-e", 'probe process("./pair").function("make").return { printdln(" ", @entry($a), $return->a) }')
    expect((yield quote("staprun", module, "-c", "./pair")), "5 6\n7 8\n")


def test_an_inlined_function_has_no_numbered_arguments(t):
    t.compile(DATA / "counts.c", "-w")
    module = t.module("-e", 'probe process("./counts").function("inlined_get") { println(int_arg(1)) }')
    expect((yield quote("staprun", module, "-c", "./counts")), "", 1, "inlined this copy of inlined_get")


def test_each_file_has_its_own_types_and_start(t):
    """lld puts several segments in a file's first page."""
    for name, members, flags in ("pa", "x, y", []), ("pb", "y, more[4], x", ["-fuse-ld=lld"]):
        (t.folder / f"{name}.c").write_text(
            f"struct foo {{ long {members}; }};\nextern char __ehdr_start;\n"
            "__attribute__((noinline)) long f(struct foo *p, char *start) { return p->x + *start; }\n"
            f"int main(void) {{ return !f(&(struct foo){{ .x = {ord(name[1])}, .y = 1 }}, &__ehdr_start); }}\n")
        t.compile(f"{name}.c", *flags, compiler="clang")
    module = t.module("-e", """
        function x_of(p) { return @cast(p, "foo")->x }
        probe process("./p?").function("f") {
          printdln(" ", @cast(pointer_arg(1), "foo")->x, x_of(pointer_arg(1)),
                   uaddr() - umodaddr(uaddr()) == pointer_arg(2))
        }""")
    expect((yield quote("staprun", module, "-c", "./pa; ./pb")), "97 97 1\n98 98 1\n")


@options(sample=True)
def test_pages_that_were_never_touched(t):
    """Each handler acts once, before or after its read. The kernel refuses access() before it reads the path."""
    t.compile(DATA / "cold.c")
    module = t.module("-e", """global runs, names
        probe process("./cold").function("use") { println("first"); println(user_int($number)) }
        probe process("./cold").function("use") {
          runs++; names["x"] .= "y"
          printdln(" ", user_string($text[0]), user_string($nothing, "invalid"), runs, names["x"])
        }
        probe syscall.openat { if (pid() == target() && filename =~ "/dev/z") printdln(" ", filename, ++runs) }
        probe syscall.openat.return { if (@entry(user_string($filename, "")) == "/dev/full") println($return) }
        probe syscall.execve { if (pid() == target()) { runs++; printdln(" ", filename, args, runs) } }
        probe syscall.access ?, syscall.faccessat { if (pid() == target() && mode == -1) println(pathname) }""")
    result = expect((yield quote("staprun", module, "-c", "./cold")))
    # Only where the hook can wait.
    unread = re.search(r"1 read.s. of user memory failed", result.stderr)
    assert unread or not result.stderr, result
    assert re.fullmatch(r'"./cold" \["./cold"\] 1\nfirst\n42\nsecond invalid 2 y\n"/dev/zero" 3\n3\n' +
                        ("0x\\w+" if unread else '"never read"') + r'\n"/bin/true" \["first", "argument"\] 4\n',
                        result.stdout), result


@options(kernels=["6.1-arm64"], guest=["-i"], slow=True)
def test_tagged_pointers(t):
    (t.folder / "tagged.c").write_text("""#include <sys/prctl.h>
        #include <unistd.h>
        int main(void) { char path[] = "/tagged"; prctl(55, 1, 0, 0, 0); chdir(path + (0x8aUL << 56)); }""")
    t.compile("tagged.c", "-w")
    module = t.module("-e", 'probe syscall.chdir { printf("%s %.3m\\n", path, $filename) }')
    expect((yield quote("staprun", module, "-c", "./tagged")), '"/tagged" /ta\n')
