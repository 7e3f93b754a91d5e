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
        ('kernel.function("%s") {}' % ("el1h_64_sync_handler" if t.on_arm64 else "exc_int3"), "cannot take a probe"),
        ('kernel.function("notifier_call_chain") {}', "probes themselves depend on it"),
        ('kernel.function("sys_read") {}', "use syscall.read"),
        ('kernel.function("kobject_uevent") {}', "not traceable.*guru mode"),
        ('kernel.function("%s") {}' % ("arch_counter_get_cntvct" if t.on_arm64 else "native_sched_clock"),
         "cannot be probed"),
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


@options(each_kernel=True)
def test_a_write_that_could_miss_a_copy_is_refused(t):
    def translate(point, code):
        return t.stap("-g", "-p2", BTF, "-e", f"probe {point} {{ {code} }}")

    for code in "$count = 0", "$file->f_flags |= 1", "file = $file; file->f_flags = 0", "set_ulong_arg(3, 0)":
        expect(translate('kernel.function("vfs_read")', code), status=1,
               stderr=r"miss any inlined copy of vfs_read; add \.call")
        expect(translate('kernel.function("vfs_read").call', code))
    assert not expect(translate('kernel.function("vfs_read")', "println($count)")).stderr
    entry = translate('kernel.function("__*_sys_getpgid")', "$%s->%s = 0" % ("regs", "regs[0]" if t.on_arm64 else "di"))
    expect(entry, status=int(t.has_option("LTO_CLANG")))
    unasked = t.stap("-g", "-p2", "-e", 'probe kernel.function("vfs_read") { $count = 0 }',
                     env={"DEBUGINFOD_URLS": "", "SYSTEMTAP_DEBUGINFO_PATH": str(t.folder)})
    assert not unasked.status or re.search(r"linux-image-\S+-dbg", unasked.stderr), unasked


@options(sample=True, x86_only=True, stock_only=True)
def test_the_address_of_a_global(t):
    module = t.module(BTF, "-e", """probe begin {
        printdln(" ", kernel_int(&@var("sysctl_nr_open")),
                 kernel_string(@cast(&@var("init_task"), "task_struct")->comm),
                 kernel_int(&@var("numdummies", "dummy")))
        exit() }""")
    expect(t.stap(BTF, "-p2", "-e", 'probe begin { println(@var("sysctl_nr_open")) }'), status=1, stderr="&@var")
    expect(t.stap(BTF, "-p2", "-e", 'probe begin { println(&@var("no_such_global")) }'), status=1,
           stderr="no_such_global")
    result = yield f"modprobe dummy numdummies=3 && staprun {quote(module)} && cat /proc/sys/fs/nr_open && rmmod dummy"
    assert re.fullmatch(r"(\d+) swapper/0 3\n\1\n", expect(result).stdout), result


@options(sample=True)
def test_names_of_enumerators(t):
    module = t.module(BTF, "-e", """
        probe kernel.function("hrtimer_nanosleep") { if (pid() == target()) println(@enumname($mode)) }
        probe kernel.function("hrtimer_nanosleep").return {
            if (pid() == target()) printdln(" ", @enumname($mode), @enumname(@entry($mode)))
        }
        probe end { printdln(" ", @enumname(1, "enum pid_type", "kernel"),
                             @enumname(77, "pid_type"), @enumname(-5, "pid_type")) }""")
    expect((yield quote("staprun", module, "-c", "sleep 0.01")),
           "HRTIMER_MODE_REL\nHRTIMER_MODE_REL HRTIMER_MODE_REL\nPIDTYPE_TGID 77 -5\n")
    for value, message in ("pid()", "has no C type"), ("$count", "size_t is not an enumeration"), \
            ('1, "file"', "struct file is not"):
        expect(t.stap(BTF, "-p2", "-e", f'probe kernel.function("vfs_read") {{ println(@enumname({value})) }}'),
               status=1, stderr=message)
