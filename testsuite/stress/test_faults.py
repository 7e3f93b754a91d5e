# SPDX-License-Identifier: GPL-2.0-or-later
"""Each allocation and registration fails in turn, or staprun is killed there, and nothing stays."""
import os
import pathlib
import re
import signal
import subprocess
import time

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"
EVERY_SOURCE = """
    global n, names, stacks, rows
    probe kernel.function("vfs_read"), kernel.function("vfs_statx").return, kernel.trace("task_rename"),
          syscall.getppid, timer.ms(50), timer.profile, kernel.data("vm_swappiness").write,
          netfilter.ipv4.local_in, perf.sw.page_faults.sample(1000), process("{storm}").begin { n <<< 1 }
    probe kernel.function("vfs_write") { names[execname()] = register("rbx") }
    probe kernel.function("vfs_open").return, process("{storm}").function("step").return { n <<< @entry(tid()) }
    probe module("dummy").function("dummy_xmit") { n <<< 1 }
    probe process("{storm}").function("step") { stacks[ubacktrace()] <<< pmc_read("w", "page-faults") }
    probe pmc.watch("w").events("page-faults") {}
    probe procfs("a/b").read { $value = sprint(@count(n), names["x"], @count(stacks[""])) }
    probe syscall.getppid.return { n <<< @entry(tid()) }
    probe begin { for (i = 0; i < 2000; i++) rows[i] = "grown"; print("begin ") }
    probe end { if (rows[1999] == "grown") print("end") }"""
GIVES_NULL = r"(__)?(k|v|kv)[mz]alloc(_\w+)?|_*alloc_pages\w*|vmap|kmemdup\w*|proc_create\w*|proc_mkdir"
GIVES_ERROR = r"(nf_|uprobe_|tracepoint_probe_)?register\w*|ftrace_set_filter\w*|perf_event_create\w*|" \
              r"kthread_create\w*|smpboot_register\w*|kern_path|\w+_open|vm_insert_pages"
TEARS_DOWN = r"\w*unregister\w*|module_put|hrtimer_cancel|proc_remove|synchronize_rcu_expedited"
NOT_CALLS = {"kmalloc_caches", "vmalloc_base"}


def rounds(t, kill, first, step):
    victim = t.module("-e", EVERY_SOURCE.replace("{storm}", str(t.compile(DATA / "storm.c"))), name="victim")
    t.module("-e", "probe oneshot { println(1) }", name="next")
    imports = set(expect(t.run("nm", "-u", victim)).stdout.split()[1::2]) - NOT_CALLS

    def called(pattern):
        return ",".join(sorted(name for name in imports if re.fullmatch(pattern, name)))

    load = quote("/run/guest/bin/insmod", t.kernel_module("twfault", DATA / "modules"), f"kill={int(kill)}",
                 "give_null=" + called("vmap|proc_create" if kill else GIVES_NULL),
                 "give_error=" + called(f"{GIVES_ERROR}|{TEARS_DOWN}" if kill else GIVES_ERROR))
    result = yield f"{load} && {quote(DATA / 'faults', first, step)}; /run/guest/bin/rmmod twfault"
    clean, *spoilt = [[field.strip() for field in line.split("|")] for line in expect(result).stdout.splitlines()]
    assert clean == ["0", "0", "begin end", "", "", ""] and len(spoilt) >= (30 if kill else 100) // step, result
    for call, status, output, complaint, hooks, modules in spoilt:
        assert not hooks and not modules, f"call {call} left {hooks} {modules}: {complaint}"
        if kill:
            assert status == "137", f"call {call}: {status} {complaint}"
        else:
            refused, coped = status == "1" and complaint and not output, status == "0" and output == "begin end"
            assert refused or coped, f"call {call}: {status} {output} {complaint}"
    assert kill or sum(status == "1" for _, status, *_ in spoilt) > len(spoilt) / 2, result


@options(x86_only=True)
def test_a_few_failures(t):
    yield from rounds(t, False, 7, 29)


@options(x86_only=True, slow=True, in_matrix=True)
def test_a_few_kills(t):
    yield from rounds(t, True, 1, 25)


@options(x86_only=True, slow=True, timeout=3000)
def test_every_failure(t):
    yield from rounds(t, False, 1, 1)


@options(x86_only=True, slow=True, timeout=3000)
def test_every_kill(t):
    yield from rounds(t, True, 1, 1)


@options(stock_only=True, slow=True, in_matrix=True)
def test_interrupt_in_any_pass(t):
    (t.folder / "tmp").mkdir()
    settings = {"SYSTEMTAP_DIR": str(t.folder / "home"), "TMPDIR": str(t.folder / "tmp")}
    arguments = ["-vp4", "-m", "interrupted", "-e", 'probe kernel.function("vfs_read") { println($count) }']
    for passes, delay in [(0, 0.02), (1, 0), (2, 0), (3, 0), (3, 0.2), (3, 0.5)]:
        with subprocess.Popen([t.program("stap"), "-r", t.kernel, *arguments], cwd=t.folder, start_new_session=True,
                              env={**os.environ, **settings}, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE) as stap:
            while passes and not stap.stderr.readline().startswith(f"Pass {passes}".encode()):
                assert stap.poll() is None
            time.sleep(delay)
            os.killpg(stap.pid, signal.SIGINT)
            stap.communicate(timeout=120)
        assert stap.returncode or (t.folder / "interrupted.ko").exists()
        assert not list((t.folder / "tmp").iterdir()), (passes, delay)
    expect(t.stap(*arguments, env=settings))
    assert (t.folder / "interrupted.ko").read_bytes() == t.module(*arguments[3:], name="interrupted").read_bytes()


def test_interrupt_while_a_tool_still_writes(t):
    """make can die of Ctrl-C before the processes that it started do. This one always does."""
    for folder in "tmp", "bin":
        (t.folder / folder).mkdir()
    (t.folder / "bin/make").write_text("""#!/bin/sh
        for word; do case $word in M=*) folder=${word#M=};; esac; done
        trap '' INT
        (sleep 0.5; mkdir -p "$folder/late"; mktemp; touch "$FINISHED") &
        trap - INT
        kill -INT 0""")
    (t.folder / "bin/make").chmod(0o755)
    finished = t.folder / "finished"
    for body in "next", 'println(@cast(0, "only_in_headers", "kernel<linux/types.h>")->a)':
        stap = subprocess.run([t.program("stap"), "-r", t.kernel, "-p4", "--plain-kbuild", "-e",
                               f"probe begin {{ {body} }}"], start_new_session=True, capture_output=True, text=True,
                              env={**os.environ, "TMPDIR": str(t.folder / "tmp"), "FINISHED": str(finished),
                                   "PATH": f"{t.folder}/bin:{os.environ['PATH']}"}, timeout=120)
        assert stap.returncode and finished.exists() and not list((t.folder / "tmp").iterdir()), (body, stap)
        assert "could not be built" not in stap.stderr, stap
        finished.unlink()


@options(slow=True, in_matrix=True)
def test_full_disk_while_building(t):
    (t.folder / "small").mkdir()
    build = quote("stap", "-r", t.kernel, "-p4", "-m", "full", "-e", f"probe oneshot {{ println({os.getpid()}) }}")

    def with_no_room(variable):
        mount = "mount -t tmpfs -o size=4k none small"
        return t.run("unshare", "-m", "sh", "-c", f"{mount} && {variable}=$PWD/small {build}")

    expect(with_no_room("TMPDIR"), status=1, stderr="No space left")
    assert not (t.folder / "full.ko").exists()
    expect(with_no_room("SYSTEMTAP_DIR"), "full.ko\n", stderr="cache")
