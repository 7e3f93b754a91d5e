# SPDX-License-Identifier: GPL-2.0-or-later
"""Stacks of any depth and in any language, with the names of the code that was there at the time."""
import collections
import pathlib
import re

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"
SYSTEM_PYTHON = "/usr/bin/python3"
MARKS = "probe syscall.getppid { if (execname() != \"sh\" && execname() != \"bash\") %s }"
PRINTER = MARKS % "println(whole_ustack())"


def printer(t):
    return t.module("-e", PRINTER, name="printer")


def after_main(result):
    """Each stack's frames between main and the C library's getppid."""
    stacks = [re.fullmatch(r"_start;.*?;main;(.*);(?:__GI_)?getppid", line) for line in result.stdout.splitlines()]
    assert all(stacks), result
    return [stack[1] for stack in stacks]


def libraries(t, *names):
    for name in names:
        (t.folder / f"{name}.c").write_text(f"""int getppid(void);
            __attribute__((noinline)) int {name}(void) {{ return getppid() + 1; }}
            int enter(void) {{ return {name}() + 1; }}""")
        t.compile(t.folder / f"{name}.c", "-shared", "-fPIC", name=f"{name}.so")
    return " ".join(f"./{name}.so" for name in names)


@options(sample=True)
def test_deep_inlined_and_unloaded_frames(t):
    t.compile(DATA / "stacks.c")
    command = f"./stacks descend 900; ./stacks inline; ./stacks load {libraries(t, 'first', 'other')}"
    result = expect((yield quote("staprun", printer(t), "-c", command)))
    assert len(set(re.findall(r"^at (0x\w+)$", result.stderr, re.M))) == 1, "the libraries were not at one address"
    assert after_main(result) == ["descend;" * 900 + "mark", "holder;outer;inner;mark",
                                  "load;enter;first", "load;enter;other"], result
    assert "WARNING" not in result.stderr, result


def test_a_cut_stack_says_so(t):
    t.compile(DATA / "stacks.c")
    result = yield quote("staprun", printer(t), "-c", "./stacks descend 1500")
    frames = expect(result, stderr=r"\b1 stack.* 1024 frames").stdout.strip().split(";")
    assert frames[:-1] == ["[truncated]", *["descend"] * 1022, "mark"], result


def test_a_backtrace_is_not_bound_by_its_string(t):
    t.compile(DATA / "stacks.c")
    module = t.module("-DMAXBACKTRACE=400", "-e", "global seen\n" + MARKS % "seen[ubacktrace()]++" + """
        probe end { foreach (stack in seen) { println(ufolded(stack)); println(stack); print_ustack(stack) } }""")
    result = expect((yield quote("staprun", module, "-c", "./stacks descend 300")))
    folded, addresses, *lines = result.stdout.splitlines()
    assert re.fullmatch(r"_start;.*;main;(descend;){300}mark;\w*getppid", folded), result
    assert addresses.split() == [line.split()[0] for line in lines], result
    assert sum(" : descend+" in line for line in lines) == 300, result


@options(guest=["-i"])
def test_programs_run_on_while_staprun_is_stopped(t):
    """They have gone, and so have their files, before a table is read."""
    t.compile(DATA / "stacks.c")
    result = expect((yield quote("bash", "-c", f"""
        mkfifo /tmp/ready; staprun -v {printer(t)} 2>/tmp/ready & staprun=$!
        exec 3</tmp/ready; read -r _ <&3
        cp stacks {libraries(t, 'first')} /tmp; /tmp/stacks none
        kill -STOP $staprun
        # An idle guest's clock leaps while the host opens a file.
        chrt -i 0 sh -c ': >/tmp/awake; while :; do :; done' & awake=$!
        until rm /tmp/awake 2>/dev/null; do sleep 0.01; done
        before=$EPOCHREALTIME; /tmp/stacks descend 100; /tmp/stacks load /tmp/first.so; after=$EPOCHREALTIME
        kill $awake; rm /tmp/stacks /tmp/first.so
        echo took $(((${{after/./}} - ${{before/./}}) / 1000)) >&2
        kill -CONT $staprun; kill -INT $staprun; wait; rm /tmp/ready""")))
    assert after_main(result) == ["descend;" * 100 + "mark", "load;enter;first"], result
    assert int(re.search(r"took (\d+)", result.stderr)[1]) < 50, result


@options(guest=["-i"], slow=True)
def test_late_stacks_do_not_feed_on_themselves(t):
    """The worker that finishes a stack takes the CPU, and the thread's return to it is another event."""
    t.compile(DATA / "stacks.c")
    module = t.module("-e", """global n
        probe begin { println("up") }
        probe scheduler.cpu_on { if (execname() == "unread") n += whole_stack() != "" }
        probe end { println(n) }""")
    result = expect((yield quote("bash", "-c", f"""
        mkfifo /tmp/ready; staprun {quote(module)} >/tmp/ready & staprun=$!
        exec 3</tmp/ready; read -r _ <&3
        cp stacks /tmp/unread; ./stacks none; kill -STOP $staprun; /tmp/unread work 50
        kill -CONT $staprun; kill -INT $staprun; cat <&3; rm /tmp/ready /tmp/unread""")))
    assert 0 < int(result.stdout) < 200, result


@options(slow=True, in_matrix=True)
def test_generated_code_is_named_as_its_map_grows(t):
    """The second process has a /tmp and ids of its own."""
    t.compile(DATA / "stacks.c")
    (t.folder / "steps").write_text("""./stacks generate 'JS:*old a.js:1' 'new;er'
        unshare -mpf sh -c 'mount -t tmpfs none /tmp; exec ./stacks generate contained'""")
    module = t.module("-e", "global seen\n" + MARKS % "seen[whole_ustack()] = ktime_get_ns()" + """
        probe end { foreach (stack in seen+) println(stack) }""")
    result = expect((yield quote("staprun", module, "-c", "sh steps")))
    assert after_main(result) == ["generate;JS:*old a.js:1;mark", "generate;new:er;mark",
                                  "generate;contained;mark"], result


PYTHON = """import os, threading, time

class Größe:
    def leaf(self, item):
        return os.getppid()

def middle():
    time.sleep(0.1)
    return sorted([1],
                  key=Größe().leaf)

def top():
    middle()

top()
thread = threading.Thread(target=top)
thread.start()
thread.join()
"""


@options(x86_only=True)
def test_python_frames_are_between_the_native_ones(t):
    (t.folder / "work.py").write_text(PYTHON)
    result = expect((yield quote("staprun", printer(t), "-c", f"{SYSTEM_PYTHON} -S work.py")))
    main, thread = result.stdout.splitlines()
    pattern = r"(?:^|;)([^;]*) \([^;]*work\.py:(\d+)\)"
    inside = [("top", "13"), ("middle", "9"), ("Größe.leaf", "5")]
    assert re.findall(pattern, main) == [("<module>", "15"), *inside] and re.findall(pattern, thread) == inside, result
    assert re.match(r"_start;.*;Py_RunMain;.*;_PyEval_EvalFrameDefault;<module> ", main), result
    assert re.search(r";middle [^;]*;.*_PyEval_EvalFrameDefault;Größe\.leaf [^;]*;.*getppid$", main), result
    assert re.search(r";Thread\.run \(\S*threading\.py:\d+\);", thread), result


@options(x86_only=True, slow=True, in_matrix=True)
def test_python_frames_while_the_memory_map_is_locked(t):
    (t.folder / "work.py").write_text("import mmap, os\nos.getppid()\nmmap.mmap(-1, 77 << 12)\n")
    module = t.module("-e", """probe syscall.getppid { println(whole_ustack()) }
        probe kernel.function("mmap_region") { if ($len == 77 << 12) println(whole_ustack()) }""")
    result = expect((yield quote("staprun", module, "-c", f"{SYSTEM_PYTHON} -S work.py")))
    assert re.findall(r"^_start;.*;<module> \(\S*work\.py:(\d)\);", result.stdout, re.M) == ["2", "3"], result


GO = """package main
import "syscall"
type ledger struct{ total int }
//go:noinline
func (l *ledger) settle() { l.total += syscall.Getppid() }
//go:noinline
func audit(l *ledger) { l.settle(); l.total++ }
func main() { audit(&ledger{}) }
"""


@options(x86_only=True, slow=True, in_matrix=True)
def test_a_stripped_go_program(t):
    (t.folder / "books.go").write_text(GO)
    expect(t.run("go", "build", "-ldflags=-s -w", "books.go", env={"CGO_ENABLED": "0"}))
    result = expect((yield quote("staprun", printer(t), "-c", "./books")))
    assert result.stdout.startswith("runtime.goexit;runtime.main;main.main;main.audit;main.(*ledger).settle;"), result


def test_cplusplus_is_demangled_and_the_kernel_joins_on(t):
    (t.folder / "boxes.cc").write_text("""#include <unistd.h>
        namespace geometry { template <class T> struct Box { int measure(T); }; }
        template <class T> __attribute__((noinline)) int geometry::Box<T>::measure(T) { return getppid() + 1; }
        int main() { return !geometry::Box<long>().measure(1); }""")
    t.compile(t.folder / "boxes.cc", compiler="g++")
    module = t.module("-e", """probe kernel.function("__task_pid_nr_ns") {
        if (execname() == "boxes") println(whole_stack()) }""")
    result = expect((yield quote("staprun", module, "-c", "./boxes")))
    assert re.search(r";main;geometry::Box<long>::measure;\w*getppid;(\w+;)+\w*sys_getppid;__task_pid_nr_ns$",
                     result.stdout, re.M), result


@options(slow=True, in_matrix=True)
def test_a_recording_has_each_stack_once(t):
    t.compile(DATA / "stacks.c")
    module = t.module("-e", MARKS % 'record("mark", "stack", whole_ustack())')
    expect((yield quote("staprun", module, "--record", "run", "-c",
                        "for i in $(seq 20); do ./stacks descend 900; done")))
    (t.folder / "stacks").unlink()
    result = expect(t.run("stap-convert", "--to", "folded", "run"))
    assert re.fullmatch(r".*_start;.*;main;(descend;){900}mark;\w*getppid 20\n", result.stdout), result
    assert (t.folder / "run").stat().st_size < 4 * len(result.stdout), "the stack is stored again and again"


@options(slow=True, x86_only=True)
def test_a_debugger_still_sees_new_libraries(t):
    t.compile(DATA / "stacks.c")
    (t.folder / "steps").write_text(
        f"gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break first' -ex run -ex continue "
        f"--args ./stacks load {libraries(t, 'first')}")
    result = expect((yield quote("staprun", printer(t), "-c", "sh steps")))
    assert "Breakpoint 1, first" in result.stdout and ";main;load;enter;first;" in result.stdout, result


@options(slow=True, x86_only=True, guest=["-i"], timeout=900)
def test_cost_follows_the_distinct_stacks(t):
    t.compile(DATA / "stacks.c")
    module = t.module("-DSTP_NO_OVERLOAD", "-e",
                      MARKS % "profile_add(whole_ustack(), 1)" + "probe end { profile_print_samples() }")
    result = expect((yield quote("bash", "-c", f"""
        available() {{ awk '/^MemFree/ {{ print $2 }}' /proc/meminfo; }}
        staprun {module} -o /dev/null -c './stacks vary 1'
        for count in 10000 100000; do
            free=$(available) before=$EPOCHREALTIME
            staprun {module} -o $count -c "./stacks vary $count; grep ^MemFree /proc/meminfo >/tmp/free"
            after=$EPOCHREALTIME
            echo $((free - $(awk '{{ print $2 }}' /tmp/free))) $(((${{after/./}} - ${{before/./}}) / 1000))
        done""")))
    for count in 10000, 100000:
        paths = collections.Counter()
        for line in (t.folder / str(count)).read_text().splitlines():
            bits = re.findall(r";(left|right)(?=;)", line)
            paths[sum((bit == "right") << place for place, bit in enumerate(bits))] += int(line.split()[-1])
        assert paths == dict.fromkeys(range(count), 1), f"of {count} stacks, {len(paths)} came out"
    (small_kb, small_ms), (large_kb, large_ms) = (map(int, line.split()) for line in result.stdout.splitlines())
    print(f"10,000 stacks: {small_kb} KiB, {small_ms} ms; 100,000: {large_kb} KiB, {large_ms} ms")
    assert large_kb - small_kb < 90000 * 4 and large_ms < 11 * small_ms, result
