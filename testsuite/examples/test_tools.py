# SPDX-License-Identifier: GPL-2.0-or-later
"""The tools in examples/, on a workload whose counts are in data/known.c."""
import pathlib
import re

from harness import expect, options, quote
from harness.toolbox import keep_sample
from harness.tools import SOURCE

DATA = pathlib.Path(__file__).parent / "data"


def run(t, tool, *arguments, settings=(), command=None, before=""):
    module = t.module(SOURCE / "examples" / f"{tool}.stp", *arguments)
    command = command or t.compile(DATA / "known.c", "-static")
    text = expect((yield before + quote("staprun", module, "-c", command, *settings))).stdout
    keep_sample(tool, text)
    return text


def found(pattern, text):
    match = re.search(pattern, text, re.M)
    assert match, f"no /{pattern}/ in\n{text}"
    return [int(group) for group in match.groups()]


def test_function_latency(t):
    text = yield from run(t, "function-latency", "hrtimer_nanosleep", settings=["interval=0", "outliers=3"])
    least, most = found(r"hrtimer_nanosleep: 12 calls, min (\d+), avg \d+, max (\d+) us", text)
    assert 10000 <= least < 200000 <= most and found(r"^outlier (\d+) us in known", text) == [most], text
    assert text.count("outlier") == 3, text


def test_syscall_top(t):
    text = yield from run(t, "syscall-top", settings=["interval=0"])
    found(r"^known +msync +900 +900 .*\n(?:.*\n)?known +getppid +300 +0 ", text)
    found(r"^known +fchdir +40 +40 ", text)


@options(slow=True)
def test_file_latency(t):
    found(r"^write +40 +280 .* /dev/shm/known$", (yield from run(t, "file-latency")))


@options(slow=True)
def test_block_latency(t):
    text = yield from run(t, "block-latency", command="dd if=/dev/zero of=/dev/loop5 bs=8192 count=9 oflag=direct",
                          before="modprobe loop && truncate -s 1M /dev/shm/disk && "
                                 "losetup /dev/loop5 /dev/shm/disk && ")
    found(r"^loop5 write: 9 requests, 73728 bytes", text)


@options(slow=True)
def test_tcp_latency(t):
    assert min(found(r"^127.0.0.1:7100 +5 +1 +(\d+) +(\d+) +(\d+)$", (yield from run(t, "tcp-latency")))) > 0


@options(slow=True)
def test_runqueue_latency(t):
    assert found(r"^known +(\d+) ", (yield from run(t, "runqueue-latency")))[0] >= 12


@options(slow=True)
def test_wakeups(t):
    text = yield from run(t, "wakeups", settings=["rows=99"])
    assert sum(map(int, re.findall(r"^ +(\d+) +\d+  known ", text, re.M))) >= 12, text
    assert found(r"^ +(\d+) +\d+  hrtimer_wakeup$", text)[0] >= 12


@options(slow=True)
def test_lock_times(t):
    text = yield from run(t, "lock-times", settings=["interval=0", "rows=200"])
    found(r"^mmap_lock +read +900 .*msync", text)
    assert found(r"^\S+ +write +155 +\d+ +\d+ +(\d+) .*do_truncate", text)[0] > 0


@options(slow=True)
def test_lock_order(t):
    found(r"^ +(?:77|154)  do_truncate\S* .*unmap_mapping", (yield from run(t, "lock-order")))


@options(slow=True)
def test_rwsem_events(t):
    text = yield from run(t, "rwsem-events")
    for kind, least in ("read", 900), ("write", 300):
        counts = found(rf"^mmap_lock +{kind} +(\d+) +\d+ +(\d+) +(\d+)$", text)
        assert all(least <= count < least + 200 for count in counts), text


def test_rwsem_ratio(t):
    reads, writes = found(r"readers (\d+),.*\nwriters (\d+),", (yield from run(t, "rwsem-ratio")))
    assert 900 <= reads < 1800 and 300 + 154 + 40 <= writes < 1000, (reads, writes)


@options(slow=True)
def test_call_graph(t):
    text = yield from run(t, "call-graph", "vfs_write", "shmem_*write*", settings=["depth=2"])
    # Forty small writes to memory.
    outer = list(map(int, re.findall(r"\] } (\d+) us", text)))
    assert sum(map(int, re.findall(r"\]   } (\d+) us", text))) <= sum(outer) < 5000000 * t.patience, text
    text = re.sub(r"^known\[\d+\] | \d+ us$", "", text, flags=re.M)
    assert text.count("vfs_write {\n  shmem_") == 40 and text.count("{") == text.count("}") and "    " not in text, text


@options(slow=True)
def test_all_events(t):
    text = yield from run(t, "all-events", settings=["rows=999"])
    assert found(r'^ +(\d+)  kernel.trace\("(?:raw_syscalls:)?sys_enter"\)', text)[0] >= 1746
    found(r'^ +1  kernel.trace\("(?:sched:)?sched_process_exit"\)', text)
