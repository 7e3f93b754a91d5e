# SPDX-License-Identifier: GPL-2.0-or-later
"""System call probes, against a program whose calls are known."""
import pathlib
import re

from harness.tools import expect, options, quote

CALLS = pathlib.Path(__file__).parent / "data/calls.c"

TRACE = r"""
global on
probe syscall.lseek { if (pid() == target() && $fd == 99) on = 1 }
probe syscall.* { if (on && pid() == target()) printf("%s(%s)", name, argstr) }
probe syscall.*.return {
    if (isinstr(execname(), "calls") && pid() != target() && name == "fork") println("returned in the child")
    if (on && pid() == target()) printf(" %s = %s\n", name, name == "fork" ? "child" : retstr)
}
probe nd_syscall.pread64.return { if (on && pid() == target()) println(@entry($pos), " ", $count) }
probe syscall_any.return { if (on && pid() == target() && name == "unknown") println(syscall_nr, " ", retval) }
probe tp_syscall.connect { if (on && pid() == target()) print(" ", uaddr_af, " ", uaddr_ip, " ", uaddr_ip_port) }
probe syscall.execveat.return { if (pid() == target()) on = 0 }
"""

TRACED = r"""lseek(99, -5, SEEK_END) lseek = -9 (EBADF)
pread(99, 0x0, 7, 4294967298) pread = -9 (EBADF)
4294967298 7
write(99, "0123456789012345678901234567890123456789012345678\n"..., 53) write = -9 (EBADF)
write(99, 0x10, 1) write = -9 (EBADF)
connect(99, {AF_INET, 127.0.0.1, 80}, 16) AF_INET 127.0.0.1 80 connect = -9 (EBADF)
nanosleep([0.000001500], 0x0) nanosleep = 0
pipe2(ADDRESS, O_NONBLOCK) pipe2 = 0
500 -38
fork() fork = child
execveat(AT_FDCWD, "/bin/true", ["/bin/true", "xyz"], [/* 0 vars */], 0x0) execveat = 0
"""


def build(t, bits):
    return t.compile(CALLS, f"-m{bits}", "-static", "-nostdlib", "-fno-stack-protector", name=f"calls{bits}")


@options(x86_only=True)
def test_both_word_sizes_look_alike(t):
    module = t.module("-e", TRACE)
    result = yield " && ".join(quote("staprun", module, "-c", build(t, bits)) for bits in (64, 32))
    result.raw = re.sub(rb"pipe2\(0x[0-9a-f]+", b"pipe2(ADDRESS", result.raw)
    expect(result, TRACED * 2)


@options(x86_only=True)
def test_guru_mode_changes_arguments_and_results(t):
    module = t.module("-g", "-e", """
        probe syscall.write { if (pid() == target() && count == 53) { $fd = 1; $count = 10 } }
        probe syscall.lseek.return { if (pid() == target() && $fd == 99) $return = -13 }
        probe syscall.lseek.return { if (pid() == target() && $fd == 99) warn(retstr) }
        probe syscall.lseek { if (pid() == target() && int_arg(1) == 99) warn($$parms) }""")
    result = yield " && ".join(quote("staprun", module, "-c", build(t, bits)) for bits in (64, 32))
    expect(result, "0123456789" * 2, stderr=[r"-13 \(EACCES\)", "fd=0x63 offset=0xfffffffffffffffb whence=0x2"])


@options(x86_only=True)
def test_listing(t):
    lines = expect(t.stap("-L", "syscall.*")).stdout.splitlines()
    variables = {line.split()[0]: line.split()[1:] for line in lines}
    assert len(variables) > 350 and "syscall.pipe2" not in variables
    assert not [line for line in lines if ":unknown" in line]
    assert {"dfd_str:string", "filename_unquoted:string", "mode:long", "$dfd:int"} <= set(variables["syscall.openat"])
    expect(t.stap("-l", "syscall.pipe2"), "syscall.pipe2\n")
    expect(t.stap("-p2", "-e", "probe syscall.opnat {}"), status=1, stderr="syscall.openat")
