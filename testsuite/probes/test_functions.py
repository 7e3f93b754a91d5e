# SPDX-License-Identifier: GPL-2.0-or-later
"""Function and tracepoint probes with no debug package, on dd's known reads."""
import re

from harness import expect, options, quote

DD = "dd if=/dev/zero of=/dev/null bs=4k count=1000 status=none"


@options(sample=True)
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
    expect(t.stap("--debuginfo=btf", "-l", 'kernel.function("vfs_rea[d]")'), 'kernel.function("vfs_read")\n')
    listed = expect(t.stap("--debuginfo=btf", "-L", 'kernel.trace("sys_enter")')).stdout
    long = "long" if t.has_option("CC_IS_CLANG") else "long int"
    assert listed == f'kernel.trace("raw_syscalls:sys_enter") $regs:struct pt_regs* $id:{long} ' \
        '@field("id"):long $args:unsigned long[]\n', listed
    expect(t.stap("-l", 'kernel.function("no_such_function*")'), "", 1)


@options(x86_only=True)
def test_the_kernels_own_switches_are_reported(t):
    ftrace, kprobes = "/proc/sys/kernel/ftrace_enabled", "/sys/kernel/debug/kprobes/enabled"
    entries = t.module("-e", 'global n probe kernel.function("vfs_read") { n = 1 } probe end { println(n) }')
    by_kprobe = t.module("-e", """global n probe kernel.function("vfs_read") { n = addr() != 0 }
                                  probe end { println(n) }""")
    neither = t.module("-e", "probe oneshot { println(1) }")
    has_ftrace_switch = t.series() < (7, 3)
    result = yield f"""
        exec 2>&1
        for switch in {ftrace * has_ftrace_switch} {kprobes}; do
            echo 0 >$switch
            for module in {entries} {by_kprobe} {neither}; do staprun $module -c 'cat /dev/null'; done
            echo 1 >$switch
        done
        """ + f"staprun {entries} -c 'cat /dev/null; echo 0 >{ftrace}'; echo 1 >{ftrace}" * has_ftrace_switch
    no_ftrace, no_kprobes = (f"WARNING: {path} is 0, so the kernel does not fire probes that use {name}\n"
                             for path, name in ((ftrace, "ftrace"), (kprobes, "kprobes")))
    expect(result, f"{no_ftrace}0\n{no_ftrace}0\n1\n" * has_ftrace_switch + f"{no_kprobes}1\n{no_kprobes}0\n1\n"
           + f"{no_ftrace}1\n" * has_ftrace_switch)
