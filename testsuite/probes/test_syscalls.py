# SPDX-License-Identifier: GPL-2.0-or-later
"""System call probes, against a program whose calls are known."""
import pathlib
import re

from harness.tools import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"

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
write(99, "012345678901234567890123456789012345678901234"..., 53) write = -9 (EBADF)
write(99, 0x10, 1) write = -9 (EBADF)
connect(99, {AF_INET, 127.0.0.1, 80}, 16) AF_INET 127.0.0.1 80 connect = -9 (EBADF)
connect(98, {AF_INET, 127.0.0.1, 80}, 16) AF_INET 127.0.0.1 80 connect = -9 (EBADF)
ONLY_32_BITnanosleep([0.000001500], 0x0) nanosleep = 0
pipe2([0, 0], O_NONBLOCK) pipe2 = 0
500 -38
fork() fork = child
execveat(AT_FDCWD, "/bin/true", ["/bin/true", "xyz"], [], 0x0) execveat = 0
"""


def build(t, bits):
    return t.compile(DATA / "calls.c", f"-m{bits}", "-static", "-nostdlib", "-fno-stack-protector", name=f"calls{bits}")


@options(x86_only=True)
def test_both_word_sizes_look_alike(t):
    module = t.module("-e", TRACE)
    result = yield " && ".join(quote("staprun", module, "-c", build(t, bits)) for bits in (64, 32))
    send = 'send(98, "01", 2, MSG_DONTWAIT) send = -9 (EBADF)\n'
    expect(result, TRACED.replace("ONLY_32_BIT", "") + TRACED.replace("ONLY_32_BIT", send))


@options(x86_only=True)
def test_guru_mode_changes_arguments_and_results(t):
    module = t.module("-g", "-e", """
        probe syscall.write { if (pid() == target() && count == 53) { $fd = 1; $count = 10 } }
        probe syscall.lseek.return { if (pid() == target() && $fd == 99) $return = -13 }
        probe syscall.lseek.return { if (pid() == target() && $fd == 99) warn(retstr) }
        probe syscall.lseek { if (pid() == target() && int_arg(1) == 99) warn($$parms) }
        probe nd_syscall.connect { if (pid() == target() && sockfd == 98) sockfd = 1 }
        probe syscall.connect.return.maxactive(10) { if (pid() == target()) print(" ", retval) }
        probe nd_syscall.write { if (pid() == target() && fd == 1) buf_str_unquoted = "ab" }
        probe syscall.nanosleep, syscall.compat_nanosleep { if (pid() == target()) print(" ", pn()) }
        probe syscall.exit.return { print("never") }""")
    result = yield " && ".join(quote("staprun", module, "-o", f"log{bits}", "-c", build(t, bits)) for bits in (64, 32))
    expect(result, "ab\0003456789" * 2, stderr=[r"-13 \(EACCES\)", "fd=0x63 offset=0xfffffffffffffffb whence=0x2"])
    logs = [(t.folder / f"log{bits}").read_text() for bits in (64, 32)]
    assert logs == [" -9 -88 syscall.nanosleep", " -9 -88 syscall.compat_nanosleep"], logs


def test_helpers(t):
    module = t.module("-e", """
        probe begin {
            printdln(" ", _sys_open_flag_str(0102), _mprotect_prot_str(5), _signal_name(9), _futex_op_str(129))
            printdln(" ", _sock_protocol_str(2, 6), _sock_protocol_str(16, 6), _sockopt_optname_str(2), _dfd_str(7))
        }
        probe syscall.execve {
            if (filename_unquoted == "/bin/true") println(__get_argv($argv, 1), _stp_syscall_nr() == $$number)
        }
        probe syscall.clock_nanosleep { if (execname() == "busybox") println(_struct_timespec_u(req_uaddr, 1)) }""")
    expect((yield quote("staprun", module, "-c", "/bin/true a b; busybox usleep 125000")),
           "O_RDWR|O_CREAT PROT_READ|PROT_EXEC SIGKILL FUTEX_WAKE_PRIVATE\n"
           'IPPROTO_TCP 6 SO_REUSEADDR 7\n["a", "b"]1\n[0.125000000]\n')


# Where strace spells a constant otherwise than the kernel's headers do.
STRACE_SPELLINGS = {"SCHED_OTHER": "SCHED_NORMAL", "WSTOPPED": "WUNTRACED", "AT_STATX_SYNC_AS_STAT": "", "NULL": "",
                    "QCMD": "", "SO_RCVTIMEO_OLD": "SO_RCVTIMEO", "INT": "SIGINT",
                    "FASYNC": "O_ASYNC", "O_TMPFILE": "O_DIRECTORY", "SIG_0": "", "PF_INET6": "AF_INET6"}


def constants(line):
    return {STRACE_SPELLINGS.get(word, word) for word in re.findall(r"\b_*[A-Z][A-Z_0-9]+\b", line)} - {""}


@options(x86_only=True, slow=True)
def test_flags_are_named_as_strace_names_them(t):
    """Which flags get a name at all is SystemTap's choice; the comparison with it checks that."""
    program = t.compile(DATA / "flags.c", "-static")
    module = t.module("-e", 'probe syscall.* { if (pid() == target()) printf("%s(%s)\\n", name, argstr) }')
    expect((yield quote("staprun", module, "-o", "ours", "-c", program) + " && " +
            quote("strace", "-o", "theirs", program)))
    ours, theirs = ((t.folder / name).read_text().split("close(12345)")[1].splitlines()[1:]
                    for name in ("ours", "theirs"))
    assert len(ours) == len(theirs) > 80
    differing = [pair for pair in zip(ours, theirs) if constants(pair[0]) - constants(pair[1].rsplit(" = ", 1)[0])]
    assert not differing, "\n".join(map(str, differing))


@options(slow=True, timeout=280)
def test_many_calls_in_progress(t):
    """Each has its own @entry values."""
    module = t.module("-e", """
        global right, wrong
        probe syscall.read.return {
            if (pid() == target() && $count == 77) if (@entry(tid()) == tid()) right++ else wrong++
        }
        probe end { print(right, " ", wrong) }""")
    result = expect((yield quote("staprun", module, "-c", f"{t.compile(DATA / 'sleepers.c')} 9000")), "9000 0")
    assert not result.stderr, result


@options(x86_only=True)
def test_listing(t):
    lines = expect(t.stap("-L", "syscall.*")).stdout.splitlines()
    variables = {line.split()[0]: line.split()[1:] for line in lines}
    assert len(variables) > 350 and "syscall.pipe2" not in variables
    assert not [line for line in lines if ":unknown" in line]
    assert {"dfd_str:string", "filename_unquoted:string", "mode:long", "$dfd:int"} <= set(variables["syscall.openat"])
    expect(t.stap("-l", "syscall.pipe2"), "syscall.pipe2\n")
    expect(t.stap("-p2", "-e", "probe syscall.opnat {}"), status=1, stderr="syscall.openat")
