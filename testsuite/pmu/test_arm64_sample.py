"""A sample of the language and probe tests, on arm64. testsuite/run-kernels runs them all."""
import re

from harness import arm64
from harness.scripts import script_test
from harness.tools import SOURCE, expect, options, quote

on_arm64 = options(kernels=[arm64.release()], guest=["-i"])

test_arithmetic = on_arm64(script_test(SOURCE / "testsuite/lang/arith_a.stp"))
test_statistics = on_arm64(script_test(SOURCE / "testsuite/lang/statarrays_a.stp"))
test_printf = on_arm64(script_test(SOURCE / "testsuite/lang/printf_a.stp"))
test_tracepoint = on_arm64(script_test(SOURCE / "doc/tapset-template/skeleton_test.stp"))


@on_arm64
def test_function_probes(t):
    module = t.module("-e", '''
        probe kernel.function("vfs_read").return {
            if (pid() == target() && $count == 4321) printdln(" ", $return, $file->f_inode->i_rdev)
        }''')
    # /dev/zero is device 1:5.
    expect((yield quote("staprun", "-c", "dd if=/dev/zero of=/dev/null bs=4321 count=2", module)),
           f"4321 {1 << 20 | 5}\n" * 2)


@on_arm64
def test_headers_are_the_targets(t):
    """On x86, st_mode is at 24. The kernel's BTF lacks cramfs_super, so its header is compiled."""
    module = t.module("-g", "-e", '''
        %{ #include <linux/ptrace.h> %}
        function in_user_mode:long() %{ STAP_RETURN(user_mode(CONTEXT->regs)); %}
        probe kernel.function("{do,filename}_rmdir") {
            printdln(" ", in_user_mode(), &@cast(0, "stat", "<sys/stat.h>")->st_mode,
                     &@cast(0, "cramfs_super", "kernel<linux/types.h><uapi/linux/cramfs_fs.h>")->signature)
        }''')
    expect((yield quote("staprun", "-c", "rmdir missing 2>/dev/null; true", module)), "0 16 16\n")


@options(stock_only=True)
def test_a_series_means_this_architecture(t):
    assert "arm64" not in expect(t.run("stap-vm", "-n", "-r", "6.1")).stdout
    release = expect(t.run("stap-vm", "-n", "-a", "arm64", "-r", arm64.SERIES)).stdout.split()[0]
    assert release.startswith(arm64.SERIES + ".") and release.endswith("-arm64"), release


@on_arm64
def test_system_calls(t):
    module = t.module("-e", '''
        probe syscall.openat { if (pid() == target() && filename_unquoted == "/no/such") println(argstr) }
        probe syscall.openat.return { if (pid() == target() && user_string($filename) == "/no/such") println(retstr) }
        probe syscall.read.return { if (pid() == target() && $count == 4321) printdln(" ", name, $fd, retval) }''')
    commands = ["dd if=/dev/zero of=/dev/null bs=4321 count=1", "sh -c 'true </no/such; :'"]
    expect((yield " && ".join(quote("staprun", "-c", command, module) for command in commands)),
           'read 0 4321\nAT_FDCWD, "/no/such", O_RDONLY\n-2 (ENOENT)\n')


@options(kernels=[arm64.release()], guest=["-i"], slow=True)
def test_a_stopwatch_on_a_user_function(t):
    program = t.compile(SOURCE / "testsuite/pmu/data/loop.c")
    module = t.module("-e", f'''
        global first
        probe pmc.watch("w").events("instructions:u") {{}}
        probe process("{program}").function("spin") {{ pmc_startwatch("w") }}
        probe process("{program}").function("spin").return {{
            pmc_stopwatch("w")
            if (!first) first = pmc_elapsed("w", "instructions:u")
            printdln(" ", @entry($rounds), pmc_elapsed("w", "instructions:u") - first)
        }}''')
    expect((yield quote("staprun", "-c", f"{program} 1001", module)), "1 0\n1001 2000\n")


@on_arm64
def test_backtrace(t):
    """The return probe replaces the link register, which must not show."""
    module = t.module("-e", '''
        probe kernel.function("vfs_read") { if (pid() == target() && $count == 4321) print_backtrace() }
        probe kernel.function("vfs_read").return { if (pid() == target() && $count == 4321) println($return) }''')
    text = expect((yield quote("staprun", "-c", "dd if=/dev/zero of=/dev/null bs=4321 count=1", module))).stdout
    assert re.search(r"vfs_read\+.*\n.*ksys_read\+.*\n.*__arm64_sys_read\+(.*\n)+.*el0(t_64)?_sync\+", text), text
