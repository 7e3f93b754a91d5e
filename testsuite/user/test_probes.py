# SPDX-License-Identifier: GPL-2.0-or-later
"""The kinds of process probe, on programs of our own and of the distribution."""
import pathlib
import re
import subprocess

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


def test_libraries_linkage_and_system_calls(t):
    t.compile(DATA / "host.c")
    t.compile(DATA / "plugin.c", "-shared", "-fPIC", name="plugin.so")
    module = t.module("-c", "./host", "-e", """
        global getppid = %( arch == "arm64" %? 173 %: 110 %)
        probe process.library("./plugin.so").function("plugin_run") { printdln(" ", $value, @var("plugin_calls")) }
        probe process.plt("getppid") { println("plt ", $$name) }
        probe process.library("libc.so*").function("getppid") { println("libc") }
        probe process("./host").syscall { if ($syscall == getppid) println(@var("plugin_calls", "./plugin.so")) }
        probe process("./host").syscall.return { if ($syscall == getppid) println($return == ppid()) }
        probe process.plt("getppid").return { println("back ", returnval() == ppid()) }""")
    expect((yield quote("staprun", module, "-c", "./host plugin ./plugin.so")),
           "21 40\nplt getppid\nlibc\n41\n1\nback 1\n")


def test_callees_entry_values_and_errno(t):
    t.compile(DATA / "calls.c")
    line = next(n for n, text in enumerate((DATA / "calls.c").read_text().splitlines(), 1) if "Only the" in text)
    module = t.module("-e", f"""
        probe process("./calls").function("middle").callee("leaf") {{ println("middle's ", $path) }}
        probe process("./calls").function("outer").callees(2) {{ println("outer's ", ppfunc()) }}
        probe process("./calls").function("main").callee("leaf").return {{ printdln(" ", "main's", $return, $path) }}
        probe process("./calls").statement("outer@calls.c:{line}") {{ println("forgotten ", $forgotten) }}
        probe process("./calls").function("failed") {{ println("errno ", @errno) }}""")
    expect((yield quote("staprun", module, "-c", "./calls")),
           "middle's 3\nouter's middle\nmiddle's 41\nouter's leaf\nforgotten 40\n"
           "outer's folded\nouter's leaf\nmain's 4 4\nerrno 9\n")


def test_thread_local_variables_of_libraries(t):
    """Each library keeps them in another way. A block that is made on first use cannot be read before."""
    t.compile(DATA / "calls.c")
    by_call, by_descriptor = ("trad", "desc") if t.on_arm64 else ("gnu", "gnu2")
    ways = [f"-mtls-dialect={by_call}", "-ftls-model=initial-exec", f"-mtls-dialect={by_descriptor}"]
    libraries = [t.compile(DATA / "counted.c", "-shared", "-fPIC", flag, name=f"counted{number}.so")
                 for number, flag in enumerate(ways)]
    module = t.module("-e", """
        probe process("./counted?.so").function("count") { try { println(@var("calls")) } catch { println("-") } }
        probe process("./counted?.so").function("counted") { println(@var("calls")) }""")
    result = expect((yield quote("staprun", module, "-c", quote("./calls", *libraries))))
    assert re.fullmatch(r"-\n76\n70\n77\n(70|-)\n78\n", result.stdout), result


@options(slow=True)
def test_callee_whoever_calls(t):
    t.compile(DATA / "calls.c")
    module = t.module("-DSTAP_CALLEE_MATCHALL", "-e",
                      'probe process("./calls").function("middle").callee("leaf") { println($path) }')
    expect((yield quote("staprun", module, "-c", "./calls")), "3\n41\n2\n4\n")


@options(each_kernel=True)
def test_strangers_are_left_alone(t):
    """A uprobe that is hit, even one that is for another program, leaves a page named [uprobes] behind."""
    t.compile(DATA / "host.c")
    module = t.module("-e", """
        probe process("./host").library("libc.so*").function("{malloc,free}").return { next }
        probe process("./host").function("show") { println("hit") }""")
    result = yield quote("staprun", module, "-c", "./host write >counted; ! grep -c uprobes /proc/self/maps >>counted")
    expect(result, "hit\n")
    assert (t.folder / "counted").read_text() == "8 before\n0\n"


def test_guru_writes(t):
    t.compile(DATA / "host.c")
    module = t.module("-g", "-e", """
        probe process("./host").function("doubled") { $value = 50 }
        probe process("./host").function("doubled").return { $return += 1 }
        probe process("./host").function("show") {
          set_user_string($text, "later")
          set_user_long($text, 0x7265746661)
          set_user_char($text, 65)
        }""")
    expect((yield quote("staprun", module, "-c", "./host write")), "101 After\n")


@options(x86_only=True)
def test_bash_and_python(t):
    """Python 3.11 reaches its function markers only while its line marker is probed too. 3.12 has neither."""
    (t.folder / "job.py").write_text("import gc\nimport sys\ndef work():\n gc.collect(1)\n"
                                     "gc.disable()\nsys.audit('ours')\nwork()\n")
    marks_calls = "function__entry" in expect(t.run("readelf", "-n", "/usr/bin/python3")).stdout
    module = t.module("-e", """global audited
        probe process("/bin/bash").function("echo_builtin") {
          println("bash ", user_string(user_long(user_long(pointer_arg(1) + 8))))
        }
        probe process("/usr/bin/python3").mark("audit") { if (user_string($arg1, "") == "ours") audited = 1 }
        probe process("/usr/bin/python3").mark("line") ? { next }
        probe process("/usr/bin/python3").mark("function__entry") ? {
          if (audited == 1) printdln(" ", user_string($arg2), $arg3)
        }
        probe process("/usr/bin/python3").mark("gc__start") { if (audited-- == 1) println("python ", $arg1) }""")
    result = yield quote("staprun", module, "-c", "bash -c 'echo word' >/dev/null; /usr/bin/python3 -SI job.py")
    expect(result, "bash word\n" + "work 3\n" * marks_calls + "python 1\n")


def test_running_processes_begin_before_other_events(t):
    """The search for them calls get_task_mm(), so there always is an event that could come first."""
    module = t.module("-e", """global begun, early
        probe process.begin { begun = 1 }
        probe kernel.function("get_task_mm"), timer.ms(1) { early += !begun }
        probe timer.ms(50) { printdln(" ", begun, early); exit() }""")
    expect((yield quote("staprun", module)), "1 0\n")


@options(each_kernel=True, x86_only=True)
def test_running_processes_and_containers(t):
    """The container has the program in an overlay, at a path where the host has another file."""
    host = t.compile(DATA / "host.c", name="served")
    module = t.module("-e", """global seen
        probe process("./served").begin { printf("begin %d %d\\n", pid() == target(), ns_pid()) }
        probe process("./served").library("libc.so*").function("getppid") { if (seen) { println("libc"); exit() } }
        probe process("./served").function("doubled") {
          printf("%d %d %d %d %d %s\\n", $value, ns_pid(), ns_tid(), ns_ppid(), ns_uid(), usymname(ustack(1)))
          seen = 1
        }""")
    mount = f"mount -t overlay -o lowerdir=/tmp/layer/top:/tmp/layer/base none {t.folder}"
    # Before 5.11, only the first user namespace may mount an overlay.
    outside, inside = (mount, ":") if t.series() < (5, 11) else (":", mount)
    result = yield f"""
        mkdir -p /tmp/layer/top /tmp/layer/base && cp served /tmp/layer/base && mkfifo /tmp/ready
        modprobe -d "$TAPWRIGHT_MODULE_ROOT" overlay
        unshare -m sh -c '{outside} &&
            exec unshare -mpfU --map-user=55 --keep-caps --kill-child sh -c "{inside} && exec {host} serve"' \\
            >/tmp/ready &
        read -r _ </tmp/ready
        inner=$(grep -slx "PPid:.$!" /proc/[0-9]*/status | cut -d/ -f3)
        staprun -x $inner -N $inner {module}; status=$?
        kill -9 $inner; wait; rm -r /tmp/ready /tmp/layer; exit $status"""
    expect(result, "begin 1 1\n9 1 1 0 55 main\nlibc\n")


@options(x86_only=True, stock_only=True)
def test_process_id(t):
    """The script is compiled against a process here, and the guest gives its own the same id."""
    host = t.compile(DATA / "host.c", "-no-pie", "-fno-pie")
    address = "0x" + re.search(r"(\w+) T doubled", expect(t.run("nm", host)).stdout)[1]
    with subprocess.Popen([host, "serve"], stdout=subprocess.PIPE) as twin:
        try:
            twin.stdout.readline()
            module = t.module("-g", "-e", """
                probe process($1).function("doubled") { printdln(" ", pid() == $1, $value) }
                probe process($1).statement($2).absolute { printdln(" ", pid() == $1, int_arg(1)); exit() }
                """, twin.pid, address)
        finally:
            twin.kill()
    result = yield f"""
        mkfifo /tmp/ready; ./host serve >/dev/null & other=$!
        echo 4194304 >/proc/sys/kernel/pid_max; echo {twin.pid - 1} >/proc/sys/kernel/ns_last_pid
        unshare -m ./host serve >/tmp/ready &
        read -r _ </tmp/ready
        staprun {module}; status=$?
        kill $! $other; wait; rm /tmp/ready; exit $status"""
    expect(result, "1 9\n1 9\n")


@options(slow=True)
def test_target_namespace_reaches_staprun(t):
    expect(t.run("stap", f"--vm={t.kernel}", "--target-namespace=99999", "-e", "probe oneshot { println(ns_pid()) }"),
           "", 1, "cannot use the namespaces of process 99999")


def test_listing(t):
    program = t.compile(DATA / "matrix.c")
    listing = expect(t.stap("-L", 'process("./matrix").provider("*").mark("*")')).stdout
    assert re.fullmatch(rf'process\("{program}"\).provider\("shop"\).mark\("priced"\)( \$arg\d:long){{4}}\n', listing)
