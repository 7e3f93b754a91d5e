# SPDX-License-Identifier: GPL-2.0-or-later
"""One program, built in the ways that people build theirs."""
import pathlib
import shutil

from harness import arm64, expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"
LINE = 1 + next(n for n, text in enumerate((DATA / "matrix.c").read_text().splitlines()) if "LINE" in text)
BUILDS = {
    "gcc_O0": "gcc -O0",
    "gcc_O1_dwarf4": "gcc -O1 -gdwarf-4",
    "gcc_O2": "gcc -O2 -fcf-protection",
    "gcc_no_pie": "gcc -O2 -no-pie -fno-pie",
    "gcc_static": "gcc -O2 -static",
    "gcc_static_pie": "gcc -O2 -static-pie",
    "gcc_lto": "gcc -O2 -flto",
    "gcc_compressed": "gcc -O2 -gz",
    "gcc_split": "gcc -O2 -gsplit-dwarf",
    "gcc_split4": "gcc -O0 -gsplit-dwarf -gdwarf-4",
    "gcc_no_id": "gcc -O2 -Wl,--build-id=none",
    "clang_O0": "clang -O0",
    "clang_O2": "clang -O2",
    "clang_dwarf4": "clang -O1 -gdwarf-4",
    "gcc_pic": "gcc -O2 -fPIC -ftls-model=local-dynamic",
    "debuglink": "gcc -O2",
    "dwz": "gcc -O2",
}
SCRIPT = """
probe process(@@).function("price") {
  printf("%s: price(%d, %s, %d, %d) total=%d thread=%d\\n", execname(), $order->id, user_string($order->item),
         $discount, $base, @var("total"), @var("per_thread"))
  printf("%s < %s < %s\\n", usymname(ustack(0)), usymname(ustack(1)), usymname(ustack(2)))
}
probe process(@@).statement("price@matrix.c:LINE") { printf("each=%d\\n", $each) }
probe process(@@).mark("priced") { printf("mark %d %d %d %d\\n", $arg1, $arg2, $arg3, $arg4) }
probe process(@@).function("price").return { printf("return %d from %d\\n", $return, @entry($discount)) }
probe process(@@).function("checkout").return { printf("id %d\\n", @cast(@entry($order), "struct order")->id) }
""".replace("LINE", str(LINE))
OUTPUT = """{}: price(12, kettle, -7, 5000000000) total=100 thread=77
price < checkout < main
each=5000000007
mark -7 15000000121 -2 77
return 15000000121 from -7
id 12
"""


def for_arm64(command):
    """At -O1, a marker's operand would name a label that the file does not keep."""
    return command.replace("-fcf-protection", "-mbranch-protection=standard") \
        .replace("gcc -O1", "gcc -O1 -DSTAP_SDT_ARG_CONSTRAINT=nr")


def separate(t, name):
    expect(t.run(t.for_target("objcopy"), "--only-keep-debug", name, f"{name}.debug"))
    expect(t.run(t.for_target("objcopy"), "--strip-all", f"--add-gnu-debuglink={name}.debug", name))


@options(slow=True, in_matrix=True)
def test_values_in_every_build(t):
    for name, command in BUILDS.items():
        compiler, *flags = (for_arm64(command) if t.on_arm64 else command).split()
        t.compile(DATA / "matrix.c", *flags, name=name, compiler=compiler)
    shutil.copy(t.folder / "dwz", t.folder / "twin")
    expect(t.run("dwz", "-m", t.folder / "common.debug", "dwz", "twin"))
    separate(t, "dwz")
    separate(t, "debuglink")
    module = t.module("-e", "".join(SCRIPT.replace("@@", f'"./{name}"') for name in BUILDS))
    result = yield quote("staprun", module, "-c", " && ".join(f"./{name}" for name in BUILDS))
    expect(result, "".join(OUTPUT.format(name) for name in BUILDS))


@options(x86_only=True)
def test_symbols_only_and_cplusplus(t):
    t.compile(DATA / "matrix.c", "-g0")
    t.compile(DATA / "shapes.cc", compiler="g++")
    t.compile(DATA / "shapes.cc", "-g0", compiler="g++", name="bare")
    module = t.module("-e", """
        probe process("./matrix").function("pri*") { printf("%s %d %d\\n", ppfunc(), int_arg(2), long_arg(3)) }
        probe process("./matrix").function("price").return { println(returnval()) }
        probe process("./shapes").function("geometry::Box::area") { printdln(" ", $this->width, $height) }
        probe process("./shapes").function("geometry::twice<long>").return { println($return) }
        probe process("./bare").function("geometry::*") { println(ppfunc()) }""")
    expect((yield quote("staprun", module, "-c", "./matrix && ./shapes && ./bare")),
           "price -7 5000000000\n15000000121\n6 7\n84\ngeometry::Box::area\ngeometry::twice<long>\n")


def refused(t, point, reason, body=""):
    expect(t.stap("-p2", "-e", f"probe {point} {{ {body} }}"), status=1, stderr=reason)


@options(x86_only=True)
def test_what_cannot_be_probed_is_named(t):
    t.compile(DATA / "matrix.c", name="linked")
    separate(t, "linked")
    (t.folder / "linked.debug").unlink()
    t.compile(DATA / "matrix.c", "-gsplit-dwarf", "-gdwarf-4", name="split")
    expect(t.run("dwp", "-e", "split"))
    for piece in t.folder.glob("*.dwo"):
        piece.unlink()
    t.compile(DATA / "host.c")
    (t.folder / "text").write_text("words\n")
    refused(t, 'process("./linked").function("price")', r"linked\.debug")
    packaged = t.stap("-p2", "-e", 'probe process("./split").function("price") { println($base) }')
    assert packaged.status == 0 or ".dwp package takes elfutils 0.191" in packaged.stderr, packaged
    (t.folder / "split.dwp").unlink()
    refused(t, 'process("./split").function("price")', r"\.dwo", "println($base)")
    refused(t, 'process("./absent").function("main")', "no such file")
    refused(t, 'process("./text").function("main")', "ELF")
    refused(t, 'process.function("main")', "-c or -x")
    refused(t, 'process("./host").function("doubeld")', "doubled")
    refused(t, 'process("./host").mark("none")', "no marker 'none'")
    refused(t, 'process("./host").library("libnone*").function("*")', "no library")
    refused(t, 'process("./host").function("_start").return', "no return address")
    refused(t, 'process("./host").library("libc.so*").function("time")', "vDSO")
    refused(t, 'process("./host").insn', "no way to step a process")
    refused(t, 'process("./host").function("main").callees(9)', "from 1 to 8")
    refused(t, 'process("./host").function("nap").callee("spin")', "no direct call from nap")
    for call in "long(1, 0)", "pointer(1, 0)", "int(1, 0)", 'string(1, "")', 'string_arg(1, "")':
        refused(t, "begin", "needs guru mode", f"set_user_{call}")


@options(x86_only=True)
def test_instructions_that_cannot_be_stepped(t):
    t.compile(DATA / "calls.c")
    (t.folder / "store.c").write_text("void store(long *to, double value) { __builtin_memcpy(to, &value, 8); }\n"
                                      "long bits(double value) { return *(long *)&value; }\n")
    t.compile("store.c", "-shared", "-mavx", "-fno-strict-aliasing")
    refused(t, 'process("./calls").function("tally")', "lock or segment prefix")
    refused(t, 'process("./store").function("bits")', "take its AVX instruction for a jump")
    expect(t.stap("-p2", "-e", 'probe process("./calls").function("{tally,leaf}") { exit() }'),
           stderr=r'"tally@.* is not probed: the kernel cannot step')


@options(x86_only=True, slow=True)
def test_a_marker_with_floating_point(t):
    """A double is given as its bits."""
    (t.folder / "float.c").write_text("#include <sys/sdt.h>\n"
                                      "int main(int n, char **v) { STAP_PROBE1(p, half, n / 2.0); }\n")
    for name, places in ("plain", "nor"), ("vector", "x"):
        t.compile("float.c", f"-DSTAP_SDT_ARG_CONSTRAINT={places}", name=name)
    module = t.module("-e", 'probe process("./{plain,vector}").mark("half") { printf("%x\\n", $arg1) }')
    expect((yield quote("staprun", module, "-c", "./plain; ./vector")), "3fe0000000000000\n" * 2)


def test_arm64_operands(t):
    """gcc names a variable by a label of its own, unless it is told to use no anchors."""
    flags = ["-idirafter", "/usr/include/x86_64-linux-gnu", "-o"]
    script = 'probe process(@1).provider("meter").mark("close") { println($arg1) }'
    for name, flag, status in [("anchored", "-O2", 1), ("named", "-fno-section-anchors", 0),
                               ("advised", "-DSTAP_SDT_ARG_CONSTRAINT=nr", 0)]:
        expect(t.run("aarch64-linux-gnu-gcc", "-O2", "-pthread", flag, DATA / "../../live/workload.c", *flags, name))
        expect(t.run("stap", "-a", "arm64", "-r", arm64.release(), "-p2", "-e", script, f"./{name}"), status=status,
               stderr=["lo12:.LANCHOR.*STAP_SDT_ARG_CONSTRAINT=nr"] * status)


@options(x86_only=True)
def test_debuginfo_by_build_id(t):
    program = t.compile(DATA / "matrix.c", "-Wl,--build-id=0xabcdef0123456789")
    folder = t.folder / "root/usr/lib/debug/.build-id/ab"
    folder.mkdir(parents=True)
    expect(t.run("objcopy", "--only-keep-debug", program, folder / "cdef0123456789.debug"))
    expect(t.run("objcopy", "--strip-all", program, t.folder / "root/matrix"))
    listing = expect(t.stap("--sysroot", t.folder / "root", "-L", 'process("/matrix").function("price")'))
    assert "$discount:int" in listing.stdout, listing


def test_a_special_file_in_a_programs_place_is_not_opened(t):
    """Opening a device can start a watchdog. A FIFO stands for one: its writer waits until it is opened."""
    program = t.compile(DATA / "matrix.c")
    module = t.module("-e", f'probe process("{program}").function("price") {{ println("hit") }}')
    program.unlink()
    program.symlink_to("/tmp/special")
    result = yield f"""
        mkfifo /tmp/special; (trap '' PIPE; echo waited >/tmp/special) &
        staprun {module} -c true; timeout {20 * t.patience} cat /tmp/special; rm /tmp/special"""
    expect(result, "waited\n", 0, "matrix is not probed: its build id has changed")


def test_replaced_binary_is_not_probed(t):
    for name, flag in ("with_id", "-Wl,--build-id"), ("without", "-Wl,--build-id=none"):
        t.compile(DATA / "matrix.c", flag, name=name)
    module = t.module("-e", 'probe process("./with*").function("price") { println("hit") }')
    for name, flag in ("with_id", "-Wl,--build-id"), ("without", "-Wl,--build-id=none"):
        t.compile(DATA / "matrix.c", "-O0", flag, name=name)
    expect((yield quote("staprun", module, "-c", "./with_id")), "", status=1,
           stderr=["with_id is not probed: its build id has changed", "without is not probed: its contents"])
