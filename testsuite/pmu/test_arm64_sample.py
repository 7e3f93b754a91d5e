"""A sample of the language and probe tests, on arm64. testsuite/run-arm64 runs them all."""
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


def test_a_series_means_this_architecture(t):
    assert "arm64" not in expect(t.run("stap-vm", "-n", "-r", "6.1")).stdout
    assert expect(t.run("stap-vm", "-n", "-a", "arm64", "-r", "6.1")).stdout.startswith(arm64.release())
