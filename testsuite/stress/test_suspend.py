# SPDX-License-Identifier: GPL-2.0-or-later
"""The machine sleeps and wakes under return probes. virtiofs refuses to suspend, so this boots its own guest."""
import re
import shutil

from harness import expect, options

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs devtmpfs /dev
echo deep >/sys/power/mem_sleep
staprun returns.ko -c 'sh -c "echo +3 >/sys/class/rtc/rtc0/wakealarm; echo mem >/sys/power/state"'
echo "status $?, resumes $(cat /sys/power/suspend_stats/success)"
reboot -f
"""


@options(slow=True, in_matrix=True, each_kernel=True, x86_only=True, stock_only=True)
def test_suspend_to_memory(t):
    module = t.module("-w", "-e", """global returns
        probe kernel.function("acpi_*sleep*").return, kernel.function("*suspend*").return { returns++ }
        probe end { if (returns) println("returns were seen") }""", name="returns")
    root = t.folder / "root"
    for name in "bin", "dev", "proc", "run", "sys", "tmp":
        (root / name).mkdir(parents=True)
    for program in shutil.which("busybox"), t.program("staprun"):
        shutil.copy(program, root / "bin")
    expect(t.run("cp", "-L", "--parents", *re.findall(r"/\S+", t.run("ldd", root / "bin/staprun").stdout), root))
    shutil.copy(t.folder / module, root)
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    expect(t.run("sh", "-ec", "cd root; find . | busybox cpio -o -H newc >../initrd"))
    release, _, top = t.kernel_paths()
    expect(t.run("qemu-system-x86_64", "-M", "q35", "-accel", "tcg", "-cpu", "max", "-m", "512", "-nodefaults",
                 "-display", "none", "-no-reboot", "-nic", "none", "-serial", "file:console", "-initrd", "initrd",
                 "-kernel", f"{top}/boot/vmlinuz-{release}",
                 "-append", "console=ttyS0 loglevel=5 panic=-1 no5lvl no_timer_check cryptomgr.notests"))
    log = (t.folder / "console").read_text(errors="replace")
    assert "returns were seen" in log and "status 0, resumes 1" in log, log
    assert "powering down" in log and not re.search("WARNING: CPU|BUG:|Oops", log), log
