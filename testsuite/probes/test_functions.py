# SPDX-License-Identifier: GPL-2.0-or-later
"""Function and tracepoint probes with no debug package, on dd's known reads."""
import re

from harness import expect, quote

DD = "dd if=/dev/zero of=/dev/null bs=4k count=1000 status=none"


def test_latency_histogram(t):
    module = t.module("--example", "read-latency")
    result = expect((yield quote("staprun", module, "-c", DD)))
    assert 1000 <= sum(map(int, re.findall(r"\|[@ ]+ (\d+)$", result.stdout, re.M))) <= 1010, result


def test_arguments_results_and_script_order(t):
    module = t.module("-e", """
        global entries, bytes, traced, order
        function is_zero(file) { return @cast(file, "file")->f_inode->i_rdev == (1 << 20 | 5) }
        probe kernel.function("vfs_read") {
            if (pid() == target() && $file->f_inode->i_rdev == (1 << 20 | 5) && $count == 4096) entries++
        }
        probe kernel.function("vfs_read") { if (pid() == target() && is_zero($file)) order += entries }
        probe kernel.function("vfs_read").return {
            if (pid() == target() && is_zero(@entry($file)) && @entry(execname()) == "dd") bytes <<< $return
        }
        probe kernel.trace("sys_enter") {
            is_write = %( arch == "arm64" %? $id == 64 && $regs->regs[2] == 4096 %: $id == 1 && $regs->dx == 4096 %)
            if (pid() == target() && is_write) traced++
        }
        probe end { printdln(" ", entries, order, @sum(bytes), traced) }""")
    expect((yield quote("staprun", module, "-c", DD)), "1000 500500 4096000 1000\n")


def test_listing(t):
    expect(t.stap("-l", 'kernel.function("vfs_rea[d]")'), 'kernel.function("vfs_read")\n')
    listed = expect(t.stap("-L", 'kernel.trace("sys_enter")')).stdout
    assert listed == 'kernel.trace("raw_syscalls:sys_enter") $regs:struct pt_regs* $id:long int\n', listed
    expect(t.stap("-l", 'kernel.function("no_such_function*")'), "", 1)
