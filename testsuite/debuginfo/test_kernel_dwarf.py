# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernel's own DWARF. Its package is large, so these are slow tests."""
import os
import pathlib
import re

from harness.tools import SOURCE, expect, options, quote

LIVE = SOURCE / "testsuite/live"
DWARF = "--debuginfo=dwarf"
with_package = options(slow=True, stock_only=True, timeout=200)


def debug_environment(t):
    """Unless $SYSTEMTAP_DEBUGINFO_PATH has it, unpacks the package where other tests do not look."""
    if os.environ.get("SYSTEMTAP_DEBUGINFO_PATH"):
        return {}
    folder = expect(t.run(SOURCE / "scripts/unpack-kernel", "--debug", t.kernel)).stdout.strip()
    return {"SYSTEMTAP_DEBUGINFO_PATH": folder}


def build(t, name, *arguments):
    expect(t.stap(DWARF, "-p4", "-m", name, *arguments, env=debug_environment(t)))
    return t.folder / f"{name}.ko"


@with_package
def test_recorded_cases(t):
    workload = t.compile(LIVE / "workload.c")
    names = "kfunc_a", "kvars_a"
    commands = [quote("staprun", build(t, name, LIVE / f"{name}.stp"), "-c", workload) for name in names]
    expect((yield " && ".join(commands)), "".join((LIVE / f"{name}.out").read_text() for name in names))


@with_package
def test_globals_labels_and_callees(t):
    module = build(t, "globals", "-e", r'''
        probe begin {
            printdln(" ", @var("init_task")->comm$, @var("pid_max@kernel/pid.c"), @var("init_uts_ns")->name->sysname$)
        }
        probe kernel.function("do_mkdirat").callee("filename_create") { printdln(" ", ppfunc(), $dfd, $name->name$) }
        probe kernel.function("do_mkdirat").label("out_putname") { println("error ", $error) }
        global switches
        probe kernel.function("finish_task_switch") { switches += $prev != task_current() }
        probe end { println(switches > 0) }
        ''')
    result = yield f"cat /proc/sys/kernel/pid_max >limit; {quote('staprun', module, '-c', 'mkdir /proc; true')}"
    limit = (t.folder / "limit").read_text().strip()
    expect(result, f'"swapper/0" {limit} "Linux"\nfilename_create -100 "/proc"\nerror -17\n1\n')


@with_package
def test_every_function_of_the_file_systems(t):
    module = build(t, "wide", "-e", '''
        global calls
        probe kernel.function("*@fs/*.c").call { if (pid() == target()) calls[ppfunc()] <<< 1 }
        probe end { foreach (name in calls) println(name, " ", @count(calls[name])) }
        ''')
    result = expect((yield quote("timeout", 30, "staprun", module, "-c", "mkdir -p /tmp/a/b; true")))
    assert len(result.stdout.splitlines()) > 50 and "refused" not in result.stderr, result
    assert re.search(r"^do_sys_openat2 \d+$", result.stdout, re.M), result


@with_package
def test_source_lines(t):
    """addr2line is the oracle."""
    folder = debug_environment(t).get("SYSTEMTAP_DEBUGINFO_PATH") or os.environ["SYSTEMTAP_DEBUGINFO_PATH"]
    image = next(path for part in folder.split(":")
                 for path in pathlib.Path(part).glob(f"boot/vmlinux-{t.kernel_paths()[0]}"))
    start = int(re.search(r"(\w+) T vfs_read\n", t.run("nm", image).stdout)[1], 16)
    offsets = range(0, 700, 7)
    module = build(t, "lines", "-e", """
        probe kernel.function("vfs_read") {
            for (offset = 0; offset < 700; offset += 7) println(symfileline((addr() & ~15) + offset))
            exit()
        }""")
    result = expect((yield quote("taskset", 1, "staprun", module, "-c", "cat /proc/version >/dev/null")))
    known = expect(t.run("eu-addr2line", "-e", image, *(hex(start + offset) for offset in offsets))).stdout
    expect(result, "".join(f"{place}\n" for place in re.findall(r"^(?:debian/build/[^/]+/)?(\S+?:\d+)", known, re.M)))


@with_package
def test_lines_and_functions_that_are_hard_to_reach(t):
    """gcc splits vfs_read and joins it again, which leaves its first line unmarked. lib/ has no ftrace sites."""
    environment = debug_environment(t)
    declared = int(re.search(r":(\d+)", t.stap("-l", 'kernel.function("vfs_read")', env=environment).stdout)[1])
    expect(t.stap("-p2", "-e", 'probe kernel.function("build_open_flags") { print(1) }', env=environment),
           stderr="left out because they are in functions that are not traceable, such as build_open_flags")
    module = build(t, "hard", "-g", "-e", f"""
        probe kernel.statement("vfs_read@fs/read_write.c:{declared + 4}") {{ if ($count == 77) println("first line") }}
        probe kernel.function("_copy_to_iter") {{ if ($i->count == 78) println($bytes > 78) }}
        probe kernel.function("_copy_to_iter").return {{ if ($i->count == 78) println($return) }}""")
    expect((yield quote("staprun", module, "-c", "head -c 77 /dev/null; head -c 78 /proc/version >/dev/null")),
           "first line\n1\n78\n")
