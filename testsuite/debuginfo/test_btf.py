# SPDX-License-Identifier: GPL-2.0-or-later
"""What the kernel's symbols and BTF answer, and what is said about the rest."""
import re

from harness.tools import expect, options, quote

BTF = "--debuginfo=btf"


@options(kernels=["5.10"])
def test_a_module_with_no_btf_names_the_package(t):
    result = t.stap("-p2", "-e", 'probe module("dummy").function("dummy_dev_init") { println($dev) }',
                    env={"DEBUGINFOD_URLS": "", "SYSTEMTAP_DEBUGINFO_PATH": str(t.folder)})
    expect(result, status=1, stderr=f"linux-image-{re.escape(t.kernel_paths()[0])}-dbg")


@options(x86_only=True, stock_only=True, since=(5, 11))
def test_module_and_kprobe(t):
    release, _, root = t.kernel_paths()
    packed = next((t.folder / root / "lib/modules" / release).rglob("dummy.ko*"))
    unpacked = t.run("xz", "-dcf", packed).raw
    (t.folder / "dummy.ko").write_bytes(unpacked)
    mkdir = "filename_mkdirat" if t.series() >= (7, 0) else "do_mkdirat"
    module = t.module(BTF, "-e", r'''
        probe module("dumm?").function("dummy_dev_init") {
            printdln(" ", pp(), $dev->name$, @cast($dev, "net_device", "dummy")->addr_len)
        }
        probe module("dummy").function("dummy_dev_init").return { println($$return) }
        probe kprobe.function(@1).call {
            printf("%s %d %o %d\n", pp(), $dfd, $mode, @uregister(4))
            printdln(" ", @enum("PIDTYPE_SID"), @offsetof("list_head", prev), @offsetof("list_head", next),
                     @cast_sizeof("list_head"))
        }
        probe kprobe.function(@1).return { println($return) }
        ''', mkdir)
    command = "/run/guest/bin/insmod dummy.ko numdummies=1; /run/guest/bin/rmmod dummy; mkdir /proc; true"
    expect((yield quote("staprun", module, "-c", command)),
           'module("dummy").function("dummy_dev_init") "dummy0" 6\nreturn=0x0\n'
           f'kprobe.function("{mkdir}").call -100 777 511\n3 8 0 16\n-17\n')


@options(each_kernel=True, stock_only=True)
def test_no_match_says_why(t):
    for script, why in [
        ('kernel.function("vfs_raed") {}', "did you mean 'vfs_read'"),
        ('kernel.function("nf_conntrack_alloc") {}', r'use module\("nf_conntrack"\)'),
        ('kernel.function("start_kernel") {}', "only at boot"),
        ('kernel.function("exc_int3") {}', "cannot take a probe"),
        ('kernel.function("notifier_call_chain") {}', "probes themselves depend on it"),
        ('kernel.function("sys_read") {}', "use syscall.read"),
        ('kernel.function("kobject_uevent") {}', "not traceable.*guru mode"),
        ('kernel.function("native_sched_clock") {}', "cannot be probed"),
        ('module("dumy").function("*") {}', "(?s)module 'dumy' was not found.*did you mean 'dummy'"),
        ('module("dummy").function("vfs_read") {}', 'use kernel.function'),
        ('module("binfmt_script").function("*") {}', "built into this kernel"),
        ('kernel.statement(0x1000).absolute {}', "needs guru mode"),
        ('kernel.function("vfs_read") { println($ret) }', "locals.* need DWARF"),
        ('begin { println(@var("jiffies")) }', "type of a global needs DWARF"),
    ]:
        expect(t.stap(BTF, "-p2", "-e", f"probe {script}"), status=1, stderr=why)


def test_wildcards_leave_out_unsafe_functions(t):
    listing = expect(t.stap(BTF, "-l", 'kernel.function("*notifier_call_chain")')).stdout
    assert '"blocking_notifier_call_chain"' in listing and '"notifier_call_chain"' not in listing


def test_missing_dwarf_names_the_package(t):
    release = t.kernel_paths()[0]
    result = t.stap("-l", 'kernel.function("vfs_read").inline', env={"DEBUGINFOD_URLS": ""})
    expect(result, status=1, stderr=f"needs DWARF.*install linux-image-{re.escape(release)}-dbg|not inlined anywhere")


def test_types_from_headers(t):
    module = t.module(BTF, "-e", '''probe oneshot {
        println(&@cast(0, "timeval", "<sys/time.h>")->tv_usec)
        println(&@cast(0, "struct cramfs_super", "kernel<linux/types.h><uapi/linux/cramfs_fs.h>")->signature)
        }''')
    expect(t.stap("-p2", "-e", 'probe begin { println(@cast(0, "x", "<no/such.h>")->y) }'), status=1,
           stderr="<no/such.h> does not compile")
    expect((yield quote("staprun", module)), "8\n16\n")
