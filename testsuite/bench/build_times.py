# SPDX-License-Identifier: GPL-2.0-or-later
"""The time from a new script to its module."""
import itertools
import pathlib
import statistics
import time

from harness import KERNELS, SOURCE, expect
from tables import print_table
from usage import seconds_and_megabytes

HERE = pathlib.Path(__file__).parent
REPEATS = 3
# In this order, in one cache: the workload, how it is measured, and our target as a share of the peer's time.
CASES = [
    ("hello", "empty cache", "1"),
    ("hello", "other scripts built before", "1/8"),
    ("latency-array", "other scripts built before", "1/8"),
    ("tracepoint", "first tracepoint script", "1/20"),
    ("all-syscalls", "other scripts built before", "1/20"),
]


def seconds(build, text, how, serial):
    """0 if it cannot be built."""
    def once():
        start = time.monotonic()
        failed = build(f'{text}\nprobe end {{ println({next(serial)}) }}').status
        return 0 if failed else time.monotonic() - start

    first = once()
    return statistics.median(once() for _ in range(REPEATS)) if first and how.endswith("before") else first


def measure(tools, peers, options):
    def ours(text, kernel=tools.kernel):
        return expect(tools.run("stap", "-r", kernel, "-p4", "-m", "timed", "-e", text,
                                env={"SYSTEMTAP_DIR": str(tools.folder / "ours")}))

    def translator_megabytes(text):
        argv = [tools.program("stap"), "-r", tools.kernel, "--debuginfo=btf", "-p3", "-e", text]
        return seconds_and_megabytes(argv)[1]

    serial = itertools.count()
    rows = []
    for name, how, target in CASES:
        if not options.wants(name):
            continue
        text = (HERE / f"{name}.stp").read_text()
        our_time = seconds(ours, text, how, serial)
        later_time = seconds(lambda text: ours(text, KERNELS[-1]), text, how, serial)
        peer_time = peers and peers.can_build and \
            seconds(lambda text: peers.stap("-p4", "-w", "-e", text, cache=tools.folder / "theirs"),
                    text, how, serial)
        rows.append([f"{name}, {how}", f"{our_time:.2f}", f"{peer_time:.1f}" if peer_time else "",
                     f"1/{peer_time / our_time:.1f}" if peer_time else "", target,
                     f"{later_time / our_time:.2f}", f"{translator_megabytes(text):.0f}"])
    text = (HERE / "latency-array.stp").read_text()
    ours(text)
    rows.append(["latency-array, a cache hit", f"{seconds(lambda _: ours(text), text, 'before', serial):.3f}",
                 "", "", "0.05 s", "", ""])
    print_table("Seconds for stap -p4",
                ["Case", "Tapwright", "SystemTap", "Ratio", "Target", f"On {KERNELS[-1]}, times as long",
                 "Translator, MB"], rows)


def measure_growth(tools):
    def new(*arguments):
        """The runtime that it uses is compiled first."""
        return [seconds_and_megabytes([tools.program("stap"), "-r", tools.kernel, "-p4", "-DMAXACTION=10000",
                                       f"-DUNSEEN={time.time_ns()}", *arguments])[0] for _ in range(2)][1]

    def handler(count):
        return new("-e", "global a probe timer.s(1) { %s } probe end { print(@count(a[0])) }" %
                   " ".join(f"a[{n}] <<< {n}" for n in range(count)))

    paths = [path for path in sorted((SOURCE / "examples").glob("*.stp"))
             if not path.is_symlink() and "Arguments:" not in path.read_text()]
    slowest, name = max((new("--example", path.stem), path.stem) for path in paths)
    one, some, many = map(handler, (1, 200, 2000))
    recording = new("-e", 'probe kernel.trace("*") { record() }')
    print_table("Seconds for stap -p4, with the runtime compiled", ["Script", "Seconds", "Target"], [
        ["a handler of 1 statement", f"{one:.2f}", ""], ["of 200", f"{some:.2f}", ""],
        ["of 2,000", f"{many:.2f}", f"{min(10 * one, 12 * some):.2f}"],
        ["every tracepoint, recorded", f"{recording:.2f}", "2"],
        [f"the slowest of {len(paths)} tools, {name}", f"{slowest:.2f}", "1"]])
