# SPDX-License-Identifier: GPL-2.0-or-later
"""The machine sleeps and wakes under return probes. virtiofs refuses to suspend, so this boots its own guest."""
import re
import shutil

from harness import expect, options

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs devtmpfs /dev
[ ! -e /sys/class/nvme/nvme0 ] || {{
    until [ -e /dev/nvme0n1 ]; do sleep 1; done; cat /sys/block/nvme0n1/dev >/sys/power/resume
}}
staprun returns.ko -c '{sleep}'
echo "status $?"
reboot -f
"""


def sleep_and_wake(t, functions, sleep, *devices, boots=1):
    module = t.module("-w", "-DSTP_NO_OVERLOAD", "-e", """global returns
        probe kernel.function(@1).return { returns++ }
        probe end { if (returns) println("returns were seen") }""".replace("@1", f'"{functions}"'), name="returns")
    root = t.folder / "root"
    for name in "bin", "dev", "proc", "run", "sys", "tmp":
        (root / name).mkdir(parents=True)
    for program in shutil.which("busybox"), t.program("staprun"):
        shutil.copy(program, root / "bin")
    expect(t.run("cp", "-L", "--parents", *re.findall(r"/\S+", t.run("ldd", root / "bin/staprun").stdout), root))
    shutil.copy(t.folder / module, root)
    (root / "init").write_text(INIT.format(sleep=sleep))
    (root / "init").chmod(0o755)
    expect(t.run("sh", "-ec", "cd root; find . | busybox cpio -o -H newc >../initrd"))
    release, _, top = t.kernel_paths()
    for _ in range(boots):
        expect(t.run("qemu-system-x86_64", "-M", "q35", "-accel", "tcg", "-cpu", "max", "-m", "512", "-nodefaults",
                     "-display", "none", "-no-reboot", "-nic", "none", "-serial", "file:console", *devices,
                     "-initrd", "initrd", "-kernel", f"{top}/boot/vmlinuz-{release}",
                     "-append", "console=ttyS0 loglevel=5 panic=-1 no5lvl no_timer_check cryptomgr.notests"))
    log = (t.folder / "console").read_text(errors="replace")
    assert "returns were seen" in log and "status 0" in log, log
    assert "powering down" in log and not re.search("WARNING: CPU|BUG:|Oops", log), log
    return log


@options(slow=True, in_matrix=True, each_kernel=True, x86_only=True, stock_only=True)
def test_suspend_to_memory(t):
    log = sleep_and_wake(t, "{acpi_*sleep*,*suspend*}", """
        echo deep >/sys/power/mem_sleep; echo +3 >/sys/class/rtc/rtc0/wakealarm; echo mem >/sys/power/state
        echo resumes $(cat /sys/power/suspend_stats/success)""")
    assert "resumes 1" in log, log


@options(slow=True, each_kernel=True, x86_only=True, stock_only=True)
def test_hibernation(t):
    """The second boot goes no further than restoring the first."""
    with open(t.folder / "swap", "wb") as swap:
        swap.truncate(512 << 20)
    log = sleep_and_wake(t, "{*suspend*,*hibernat*,swsusp*,*_image*,*processor_state}", """
        mkswap /dev/nvme0n1; swapon /dev/nvme0n1; echo reboot >/sys/power/disk; echo disk >/sys/power/state
        dmesg | grep "hibernation exit"
        """, "-drive", "file=swap,format=raw,if=none,id=swap", "-device", "nvme,drive=swap,serial=swap", boots=2)
    assert "hibernation exit" in log and "Setting up swapspace" not in log, log
