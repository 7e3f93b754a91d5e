# SPDX-License-Identifier: GPL-2.0-or-later
"""Kernel backtraces, symbols, registers and timer.profile."""
import pathlib
import re

from harness import arm64
from harness.tools import expect, options, quote

SCRIPT = r"""
global samples
function ours() { return execname() == "dd" }
probe kernel.function("vfs_write") {
    if (!ours()) next
    printf("entry %s %s %s %s %d\n", symname(addr()), symname(caller_addr()), modname(addr()), probemod(), user_mode())
    printf("arguments %d %d %d\n", ulong_arg(3), register("rdx"), pointer_arg(1) == $file)
    println("same ", callers(1) == sprintf("0x%x 0x%x", stack(0), stack(1)),
            sprint_backtrace() == sprint_syms_brief(backtrace()))
    try { print(register("none")) } catch (message) { println(message) }
    try { print(stack(1000)) } catch (message) { println(message) }
    print_backtrace()
}
probe kernel.function("vfs_write").return {
    if (ours()) printf("return %s %s %d\n", symname(caller_addr()), symname(@entry(caller_addr())), returnval())
}
probe kernel.function("write_null").return {
    if (ours()) printf("inner %s %s %s\n", probefunc(), symname(stack(0)), symname(stack(1)))
}
probe kernel.trace("sched_process_exit") {
    if (ours()) println("tracepoint ", isinstr(sprint_backtrace(), "do_exit+0x"))
}
probe timer.profile.freq.hz(200) { samples[cpu(), user_mode() ? addr() == 0 : stack(0) == addr()]++ }
probe end {
    printf("profile %d %d %d %s\n", [0, 1] in samples, [1, 1] in samples, [*, 0] in samples, symname(16))
}
"""

EXPECTED = r"""entry vfs_write ksys_write kernel kernel 0
arguments 7 7 1
same 11
there is no register 'none'
the kernel's backtrace has no frame 1000
 0xffff\w{12} : vfs_write\+0x[04]/0x\w+ \[kernel\]
 0xffff\w{12} : ksys_write\+0x\w+/0x\w+ \[kernel\]
( 0x.*\n)* 0xffff\w{12} : entry_SYSCALL_64\w*\+0x\w+/0x\w+ \[kernel\]
inner vfs_write vfs_write ksys_write
return ksys_write ksys_write 7
tracepoint 1
profile 1 1 0 0x10
"""


@options(each_kernel=True, x86_only=True, sample=True, two_cpus=True)
def test_backtraces(t):
    module = t.module("-e", SCRIPT)
    command = "dd if=/dev/zero of=/dev/null bs=7 count=1 status=none; sleep 0.1"
    result = expect((yield quote("staprun", module, "-c", command)))
    assert re.fullmatch(EXPECTED, result.stdout), result


@options(each_kernel=True, x86_only=True, two_cpus=True)
def test_other_tasks_and_changed_arguments(t):
    module = t.module("-g", "--debuginfo=btf", "-e", r"""
        probe kernel.function("ksys_write").call {
            if (execname() != "dd") next
            println(isinstr(sprint_syms_brief(task_backtrace(task_parent(task_current()))), "do_wait+"),
                    task_backtrace(task_current()) == backtrace(), symfileline(addr()) == sprintf("0x%x", addr()))
            try { println(task_backtrace(task_current() + 8)) } catch (message) { println(substr(message, 0, 16)) }
            set_int_arg(1, 2); if (ulong_arg(3) > 3) set_ulong_arg(3, 3)
            try { set_u64_arg(7, 0) } catch (message) { println(message) }
            regparm(0)
            println(pointer_arg(1) == kernel_long(register("rsp") + 8))
        }""")
    command = "(until grep -q ^State:.S /proc/$$/status; do :; done; exec dd if=/tmp/six status=none); true"
    result = yield "echo abcdef >/tmp/six; " + quote("staprun", module, "-c", command)
    expect(result, "111\nthere is no task\nargument 7 is not in a register, so it cannot be set\n1\n" * 3,
           stderr="abcdef\n")


@options(each_kernel=True, sample=True)
def test_a_sleeping_task_behind_return_probes(t):
    module = t.module("-e", r"""
        probe kernel.function("{do_wait,kernel_wait4}").return { if (pid() == 0) println($return) }
        probe syscall.getppid {
            if (execname() != "kinds") next
            names = sprint_syms_brief(task_backtrace(task_parent(task_current())))
            println(names =~ "do_wait[+].*kernel_wait4[+].*(do_syscall_64|el0_svc)" ? "whole" : names)
        }""")
    program = t.compile(pathlib.Path(__file__).parent / "data/kinds.c")
    command = f"(until grep -q ^State:.S /proc/$$/status; do :; done; exec {program}); true"
    expect((yield quote("staprun", module, "-c", command)), "whole\n")


@options(kernels=[arm64.release()], guest=["-i"], slow=True)
def test_callers_on_arm64(t):
    module = t.module("-e", r"""
        probe syscall.write { if (pid() == target()) println(argstr) }
        probe kernel.function("vfs_write") {
            if (pid() == target()) println(register("x2"), " ", symname(stack(1)), " ", symname(stack(2)))
        }
        probe kernel.function("vfs_write").return { if (pid() == target()) println(symname(caller_addr())) }""")
    result = yield quote("staprun", module, "-o", "log", "-c", "/bin/echo hi") + " && cat log"
    expect(result, 'hi\n1, "hi\\n", 3\n3 ksys_write __arm64_sys_write\nksys_write\n')
