# SPDX-License-Identifier: GPL-2.0-or-later
"""The kinds of process probe, on programs of our own and of the distribution."""
import pathlib
import re

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


def test_libraries_linkage_and_system_calls(t):
    t.compile(DATA / "host.c")
    t.compile(DATA / "plugin.c", "-shared", "-fPIC", name="plugin.so")
    module = t.module("-c", "./host", "-e", """
        probe process.library("./plugin.so").function("plugin_run") { printdln(" ", $value, @var("plugin_calls")) }
        probe process.plt("getppid") { println("plt ", $$name) }
        probe process.library("libc.so*").function("getppid") { println("libc") }
        probe process("./host").syscall { if ($syscall == 110) println(@var("plugin_calls", "./plugin.so")) }
        probe process("./host").syscall.return { if ($syscall == 110) println($return == ppid()) }
        probe process.plt("getppid").return { println("back ", returnval() == ppid()) }""")
    expect((yield quote("staprun", module, "-c", "./host plugin ./plugin.so")),
           "21 40\nplt getppid\nlibc\n41\n1\nback 1\n")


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


def test_entry_values_after_longjmp_and_too_deep(t):
    t.compile(DATA / "host.c")
    module = t.module("-e", """global right, wrong
        probe process("./host").function("descend").return { if (@entry($depth) == $return) right++ else wrong++ }
        probe end { printdln(" ", right, wrong) }""")
    result = yield f"staprun {module} -c './host descend 9' && staprun {module} -c './host descend 69'"
    expect(result, "10 0\n64 0\n", stderr="6 probe hit.s. were skipped")


def test_bash_and_python(t):
    (t.folder / "job.py").write_text("import gc\nimport sys\ngc.disable()\nsys.audit('ours')\ngc.collect(1)\n")
    module = t.module("-e", """global audited
        probe process("/bin/bash").function("echo_builtin") {
          println("bash ", user_string(user_long(user_long(pointer_arg(1) + 8))))
        }
        probe process("/usr/bin/python3").mark("audit") { if (user_string($arg1, "") == "ours") audited = 1 }
        probe process("/usr/bin/python3").mark("gc__start") { if (audited-- == 1) println("python ", $arg1) }""")
    result = yield quote("staprun", module, "-c", "bash -c 'echo word' >/dev/null; /usr/bin/python3 -SI job.py")
    expect(result, "bash word\npython 1\n")


def test_running_processes_and_containers(t):
    """The container has the program at a path where the host has another file."""
    host = t.compile(DATA / "host.c", name="served")
    module = t.module("-e", """
        probe process("./served").begin { printf("begin %d %d\\n", pid() == target(), ns_pid()) }
        probe process("./served").function("doubled") {
          printf("%d %d %d %d %d %s\\n", $value, ns_pid(), ns_tid(), ns_ppid(), ns_uid(), usymname(ustack(1)))
          exit()
        }""")
    result = yield f"""
        mkdir -p /tmp/layer && cp served /tmp/layer && mkfifo /tmp/ready
        unshare -mpfU --map-user=55 --keep-caps --kill-child sh -c \\
            'mount --bind /tmp/layer {t.folder} && exec {host} serve' >/tmp/ready &
        read -r _ </tmp/ready
        read -r inner _ </proc/$!/task/$!/children
        staprun -x $inner -N $inner {module}; status=$?
        kill -9 $inner; wait; rm -r /tmp/ready /tmp/layer; exit $status"""
    expect(result, "begin 1 1\n9 1 1 0 55 main\n")


@options(slow=True, timeout=900, kernels=["6.1"])
def test_process_id(t):
    """Only the guest knows the id, so the script is compiled there."""
    t.compile(DATA / "host.c")
    _, tree, _ = t.kernel_paths()
    script = 'probe process($1).function("doubled") { printdln(" ", pid() == $1, $value); exit() }'
    result = yield f"""
        mkfifo /tmp/ready; ./host serve >/dev/null & other=$!
        unshare -m ./host serve >/tmp/ready &
        read -r _ </tmp/ready
        {quote("stap", "-r", tree, "-e", script)} $!; status=$?
        kill $! $other; wait; rm /tmp/ready; exit $status"""
    expect(result, "1 9\n")


def test_listing(t):
    program = t.compile(DATA / "matrix.c")
    listing = expect(t.stap("-L", 'process("./matrix").provider("*").mark("*")')).stdout
    assert re.fullmatch(rf'process\("{program}"\).provider\("shop"\).mark\("priced"\)( \$arg\d:long){{3}}\n', listing)
