# SPDX-License-Identifier: GPL-2.0-or-later
"""The systemd units, and scripts that start in the initramfs."""
import shutil

from harness.production import outcomes, steps, until
from harness.tools import KERNELS, SOURCE, expect, options, quote

GREETER = 'global who = "nobody" probe begin { println("hello ", who) } probe end { println("bye") }'
BOOT = """set -e
for folder in /etc /var /run /usr/local/bin; do mount -t tmpfs -o mode=755 none $folder; done
mkdir -p /etc/tapwright /var/lib/tapwright /etc/systemd/system/service.d /etc/systemtap/script.d
cp greeter.bundle /var/lib/tapwright
cp staprun /usr/local/bin
cp stap-stand-in /usr/local/bin/stap
cp *.service /etc/systemd/system
cp greeter.ko /etc/systemtap/script.d
printf '[Unit]\\nDefaultDependencies=no\\n' |
    tee /etc/systemd/system/service.d/alone.conf >/etc/systemd/system/idle.target
printf '\\357\\273\\277OPTIONS=-o /run/tapwright.out\\r\\n# GLOBALS=who=me\\rGLOBALS="who=systemd"' \\
    >/etc/tapwright/greeter.conf
printf '\\357\\273\\277-o /run/staprun.out\\r\\n# who=me\\r"who=the unit"' >/etc/systemtap/script.d/greeter.options
cp built.stp built.options /etc/systemtap/script.d
container=test SYSTEMD_GENERATOR_PATH=/none exec /lib/systemd/systemd --unit=idle.target --log-target=null
"""


@options(slow=True, kernels=KERNELS[:1], timeout=600, x86_only=True)
def test_the_systemd_units(t):
    expect(t.run("stap", "--bundle", "greeter.bundle", "-r", t.kernel, "-e", GREETER))
    t.module("-e", GREETER, name="greeter")
    (t.folder / "built.stp").write_text(GREETER)
    (t.folder / "built.options").write_text(f"-r {t.kernel} -o /run/stap.out\n-G who=stap\n")
    # A guest compiles slowly, so its stap finds the module in the host's cache.
    cache = {"SYSTEMTAP_DIR": str(t.folder / "cache"), "TAPWRIGHT_KERNELS": t.kernel_paths()[2]}
    expect(t.stap("-p4", "-m", "built", "built.stp", env=cache))
    stap = quote("env", *map("=".join, cache.items()), t.program("stap"))
    (t.folder / "stap-stand-in").write_text(f'#!/bin/sh\nexec {stap} "$@"\n')
    (t.folder / "stap-stand-in").chmod(0o755)
    (t.folder / "boot").write_text(BOOT)
    for path in t.program("staprun"), *SOURCE.glob("service/*.service"):
        shutil.copy(path, t.folder)
    units = {"tapwright": ("greeter", "systemd"), "staprun": ("greeter", "the unit"), "stap": ("built", "stap")}
    outcome = outcomes(t, (yield "\n".join([
        "unshare --fork --pid --mount-proc --cgroup --kill-child sh boot & starter=$!",
        'inside() { nsenter -m -p -t $(cat /proc/$starter/task/$starter/children) "$@"; }',
        until("inside test -S /run/systemd/private"),
        steps(**{unit: f"inside systemctl start {unit}@{name} && " +
                 until(f"inside test -s /run/{unit}.out || ! inside systemctl -q is-active {unit}@{name}") +
                 f" && inside systemctl stop {unit}@{name} && inside cat /run/{unit}.out && "
                 f"inside systemctl show -p Result {unit}@{name}" for unit, (name, _) in units.items()}),
        "kill -KILL $starter"])))
    for unit, (_, who) in units.items():
        expect(outcome(unit), f"hello {who}\nbye\nResult=success\n")


# In a mount namespace of its own, whose changes to the host's folders are thrown away.
MAKE_INITRAMFS = """set -e
mkdir layers && mount -t tmpfs none layers
for folder in etc var usr boot; do
    mkdir layers/$folder layers/$folder.work
    mount -t overlay -o lowerdir=/$folder,upperdir=$PWD/layers/$folder,workdir=$PWD/layers/$folder.work none /$folder
done
mkdir -p /etc/systemtap/script.d /usr/lib/modules/$1
cp "$2/boot/config-$1" /boot
cp "$2/lib/modules/$1"/modules.* /usr/lib/modules/$1
cp early.stp early.options /etc/systemtap/script.d
install -D report /etc/initramfs-tools/scripts/init-premount/report
echo MODULES=list >/etc/initramfs-tools/conf.d/small
ln -sf "$3/initramfs-tools-hook" /usr/share/initramfs-tools/hooks/tapwright
ln -sf "$3/start.sh" /usr/share/initramfs-tools/scripts/init-top/tapwright
"$3/stap-onboot" -r $1 -o "$PWD/initrd" early
"""


@options(slow=True, kernels=KERNELS[:1], x86_only=True, stock_only=True)
def test_a_script_starts_before_the_root_is_mounted(t):
    release, _, root = t.kernel_paths()
    (t.folder / "early.stp").write_text(
        'probe syscall.execve { if (filename =~ "report") { println("saw ", @1); exit() } }')
    (t.folder / "early.options").write_text("'the report start'\n")
    (t.folder / "report").write_text('#!/bin/sh\n[ "$1" = prereqs ] || { staprun -A early; poweroff -f; }\n')
    expect(t.run("unshare", "-rm", "sh", "-c", MAKE_INITRAMFS, "sh", release, root, SOURCE / "service/onboot"))
    booted = t.run("qemu-system-x86_64", "-m", 1024, "-nographic", "-nic", "none", "-no-reboot", "-initrd", "initrd",
                   "-kernel", f"{root}/boot/vmlinuz-{release}", "-append", "console=ttyS0 quiet panic=-1", timeout=120)
    assert "saw the report start" in booted.stdout, booted
