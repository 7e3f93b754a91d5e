# SPDX-License-Identifier: GPL-2.0-or-later
"""Each kind of work at its usual size, and at ten times that."""
import os
import random
import re

from harness import expect, quote
from harness.memory import KERNEL_MEMORY
from machine import run_measured
from tables import print_table
from usage import seconds_and_megabytes

ARRAY = """
    global a[$1]
    function lap() { now = gettimeofday_ns(); println((now - then) / $1); then = now }
    global then
    probe begin {
        then = gettimeofday_ns()
        for (i = 0; i < $1; i++) a[i * 4096] = i * 7919 % $1
        lap()
        for (i = 0; i < $1; i++) sum += a[i * 4096]
        lap()
        foreach (k in a- limit 20) sum += k
        lap()
        if (!sum) error("nothing was stored")
    }"""
NOW = "/bin/date +%s%N"  # busybox's has no %N


def in_guest(tools, options, command, mode="-i"):
    return [int(word) for word in run_measured(tools, options.native, [mode], "sh", "-c", command).stdout.split()]


def build(tools, name, text):
    """Figures for a script that the cache has not seen; it leaves NAME.ko."""
    def stap(*arguments):
        argv = [tools.program("stap"), "-r", tools.kernel, *arguments, "scaled.stp"]
        return seconds_and_megabytes(argv, tools.folder)

    (tools.folder / "scaled.stp").write_text(f'{text}\nprobe error {{ println("{os.urandom(8).hex()}") }}')
    return {"translator, MB": stap("-p3")[1], "build, s": stap("-DSTP_NO_OVERLOAD", "-p4", "-m", name)[0]}


def array(tools, options, size):
    staprun = quote("staprun", tools.module("-g", "--suppress-time-limits", "-e", ARRAY, size))
    before, *figures = in_guest(tools, options, f"{staprun} -c true >/dev/null; {KERNEL_MEMORY}; "
                                                f"{staprun} -o /tmp/laps -c {quote(KERNEL_MEMORY)}; cat /tmp/laps")
    during, insert, look_up, top = figures
    return {"insert, each": insert, "look up, each": look_up, "top 20, each": top,
            "kernel memory, MB": (during - before) / 1024}


def sites(tools, options, count):
    listing = expect(tools.stap("--debuginfo=btf", "-l", 'kernel.function("*").call')).stdout
    names = random.Random(1).sample(sorted(set(re.findall(r'"(\w+)"', listing))), count)
    points = ",\n".join(f'kernel.function("{name}").call' for name in names)
    figures = build(tools, "sites", f"global n probe {points} {{ n <<< 1 }}\n"
                    "probe begin, end { println(gettimeofday_ns()) } probe error { println(@count(n)) }")
    # By the wall clock: one that counts instructions leaps ahead whenever the kernel waits.
    timed = f"{NOW}; staprun -w sites.ko -o /tmp/times -c {quote(NOW)}; cat /tmp/times"
    started, stopping, begun, ended = in_guest(tools, options, f"staprun -V >/dev/null; {timed}", "-c1")
    return {**figures, "load and attach, ms": (begun - started) / 1e6, "detach, ms": (ended - stopping) / 1e6}


def lines(tools, options, count):
    return build(tools, "lines", "global sum\n" + "".join(
        f"function f{i}(n) {{\n  if (n > {i})\n    return n - {i}\n}}\nprobe timer.s(1) {{ sum += f{i}(sum) }}\n"
        for i in range(count // 5)))


def measure(tools, options):
    rows = []
    for kind, measured, size in [("elements", array, 100000), ("sites", sites, 1000), ("lines", lines, 1000)]:
        # Also so that the runtime and the indexes are cached.
        measured(tools, options, 10)
        usual, large = (measured(tools, options, size * times) for times in (1, 10))
        rows += [[f"{size:,} {kind}: {name}", f"{usual[name]:.4g}", f"{large[name]:.4g}",
                  f"{large[name] / usual[name]:.1f}"] for name in usual]
    print_table("Scale",
                ["Figure", "At that size", "At ten times", "Ratio"], rows)
