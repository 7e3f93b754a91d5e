# SPDX-License-Identifier: GPL-2.0-or-later
"""User stacks and their names."""
import pathlib
import re

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


@options(x86_only=True)
def test_frames_agree_with_eu_stack(t):
    """Both look at one process, which waits in a signal handler under qsort."""
    t.compile(DATA / "sorter.c")
    module = t.module("-DMAXBACKTRACE=40", "-e", """
        probe process("./sorter").syscall.return { println(ubacktrace()); exit() }""")
    result = yield f"""
        mkfifo /tmp/ready; ./sorter wait >/tmp/ready & sorter=$!
        read -r _ </tmp/ready
        sleep 0.1; eu-stack -q -p $sorter
        staprun -v -x $sorter {module} 2>/tmp/ready &
        exec 3</tmp/ready; read -r _ <&3
        kill $sorter; wait; rm /tmp/ready"""
    theirs = [int(word, 16) for word in re.findall(r"^#\d+ +(0x\w+)", expect(result).stdout, re.M)]
    ours = [int(word, 16) for word in result.stdout.splitlines()[-1].split()]
    assert len(theirs) > 10 and ours == theirs, result


def own_frames(text):
    return re.findall(r"(\w+)\+0x\w+ \[(?:sorter|host|plugin.so)\]", text)


@options(sample=True)
def test_names_lines_and_return_probes(t):
    program = t.compile(DATA / "sorter.c")
    line = 1 + (DATA / "sorter.c").read_text().splitlines().index("\tmarked();")
    module = t.module("--ldd", "-d", "/bin/true", "-e", """global kept
        probe process("./sorter").function("{main,compare,on_signal}").return { kept = kept }
        probe process("./sorter").function("marked") {
          kept = ubacktrace()
          printdln(" ", usymfileline(ustack(1)), usymline(ustack(1)), umodname(uaddr()), usymname(8))
          println(ucallers(1) == sprintf("%#x %#x", uaddr(), ustack(1)))
          print_usyms(ucallers(0))
        }
        probe end { foreach_frame(kept) }
        function foreach_frame(stack) {
          for (word = tokenize(stack, " "); word != ""; word = tokenize("", " ")) print(sprint_usyms_brief(word))
        }""")
    result = expect((yield quote("staprun", module, "-c", "./sorter")))
    lines = result.stdout.splitlines()
    assert lines[:2] == [f"{DATA / 'sorter.c'}:{line} {line} {program} 0x8", "1"], result
    assert re.fullmatch(rf" 0x\w+ : marked\+0x0/0x\w+ \[{program}\]", lines[2]), result
    assert own_frames(result.stdout) == ["marked", "on_signal", "compare", "main", "_start"], result


@options(slow=True, in_matrix=True)
def test_every_style(t):
    """The formats are SystemTap 4.8's."""
    program = t.compile(DATA / "host.c", "-no-pie", "-Wl,--build-id=0xabcdef0123456789")
    address, size = (int(word, 16) for word in
                     re.search(r"(\w+) (\w+) T show", expect(t.run("nm", "-S", program)).stdout).groups())
    line = 2 + (DATA / "host.c").read_text().splitlines().index("PROBED void show(int number, char *text)")
    module = t.module("-DMAXBACKTRACE=1", "-e", """probe process("./host").function("show") {
          print_ubacktrace(); print_ustack(ubacktrace()); print_ubacktrace_fileline()
          print(sprint_usyms_brief(ubacktrace()))
          printdln(" ", usymdata(uaddr()), usymfile(uaddr()), ufolded(ubacktrace()), umodbuildid(uaddr()))
          printf("%#x\\n", uaddr() - umodaddr(uaddr()))
        }""")
    result = expect((yield quote("staprun", module, "-c", "./host write >/dev/null")))
    place, source = f"show+0x0/{size:#x}", DATA / "host.c"
    assert result.stdout.replace(f":{line + 1} ", f":{line} ").splitlines() == [
        *[f" {address:#x} : {place} [{program}]"] * 2, f" {address:#x} : {place} at {source}:{line} [{program}]",
        "show+0x0 [host]", f"{place} [{program}] {source} show abcdef0123456789", "0x400000"], result


@options(x86_only=True, slow=True)
def test_a_probe_on_the_unlocking_interrupt(t):
    """Each stack there asks for that interrupt again."""
    module = t.module("-DSTP_NO_OVERLOAD", "-e", """global writes
        probe kernel.trace("irq_work_exit") { if (ubacktrace() == "none") println("none") }
        probe kernel.function("vfs_write") { writes += $count == 4321 && ubacktrace() != "" }
        probe end { println(writes) }""")
    expect((yield quote("staprun", module, "-c", "dd if=/dev/zero of=/dev/null bs=4321 count=5")), "5\n")


def test_first_stack_through_a_new_library(t):
    t.compile(DATA / "host.c")
    t.compile(DATA / "plugin.c", "-shared", "-fPIC", name="plugin.so")
    module = t.module("-e", 'probe syscall.getppid { if (execname() == "host") print(sprint_ubacktrace()) }')
    result = expect((yield quote("staprun", module, "-c", "./host plugin ./plugin.so; true")))
    assert own_frames(result.stdout) == ["doubled", "plugin_run", "main", "_start"], result


def test_counter_samples(t):
    t.compile(DATA / "host.c")
    module = t.module("-e", """global stacks
        probe perf.sw.cpu_clock.hz(200).process("./host") { stacks[ubacktrace()]++ }
        probe end { foreach (stack in stacks) printf("%s %d\\n", ufolded(stack), stacks[stack]) }""")
    result = expect((yield quote("staprun", module, "-c", "./host profile")))
    in_spin = re.findall(r"^(.*)spin\S* (\d+)$", result.stdout, re.M)
    assert sum(int(count) for _, count in in_spin) > 10, result
    assert all(re.fullmatch(r"_start;.*;main;", callers) for callers, _ in in_spin), result


@options(x86_only=True, slow=True, in_matrix=True)
def test_32_bit_program(t):
    """The system call is made in the vDSO, inside a function with a return probe."""
    t.compile(DATA / "sorter.c", "-m32", "-idirafter", "/usr/include/x86_64-linux-gnu")
    module = t.module("-DMAXSTRINGLEN=1024", "-e", """global inside
        probe process("./sorter").function("on_signal") { inside = $number }
        probe process("./sorter").function("on_signal").return { inside = 0 }
        probe process("./sorter").syscall { if (inside) printf("signal %d\\n%s", inside, sprint_ubacktrace()) }""")
    result = expect((yield quote("staprun", module, "-c", "./sorter")))
    assert re.match(r"signal 10\n__kernel_vsyscall\+.*\nsyscall\+", result.stdout), result
    assert own_frames(result.stdout) == ["marked", "on_signal", "compare", "main", "_start"], result


def test_stacks_that_differ_only_far_out(t):
    """Both have one first frame and one stack pointer, and take turns."""
    (t.folder / "turns.c").write_text("""
        #define APART __attribute__((noipa))
        volatile int sink;
        APART void leaf(void) { sink++; }
        APART void middle(void) { leaf(); sink++; }
        APART void left(void) { middle(); sink++; }
        APART void right(void) { middle(); sink--; }
        int main(void) { for (int i = 0; i < 100; i++) { left(); left(); right(); } }""")
    program = t.compile(t.folder / "turns.c")
    module = t.module("-e", f"""global n
        probe process("{program}").function("leaf") {{ n[ubacktrace()]++ }}
        probe end {{ foreach (stack in n-) printf("%d %s", n[stack], sprint_usyms_brief(stack)) }}""")
    text = expect((yield quote("staprun", module, "-c", program))).stdout
    assert re.findall(r"^(\d+) leaf\S* .*\nmiddle\S* .*\n([a-z]+)", text, re.M) == \
        [("100", "left"), ("100", "left"), ("100", "right")], text
