# SPDX-License-Identifier: GPL-2.0-or-later
"""Emulated CPUs take turns, or run in parallel. A stress test runs both ways."""
import functools

from .tools import options, quote

UNPLUG, PLUG = (f"echo {state} >/sys/devices/system/cpu/cpu1/online" for state in (0, 1))


def in_parallel(test):
    """A slow copy of a test, with parallel CPUs. Its load must run only while the probes are attached."""
    @functools.wraps(test)
    def copy(t):
        t.cpus_are_parallel = True
        yield from test(t)

    usual = getattr(test, "options", {})
    return options(**{**usual, "slow": True, "guest": [*usual.get("guest", ()), "-p"]})(copy)


def session(t, *arguments, load):
    """A staprun command. A parallel CPU in QEMU can run stale code after the kernel patches it, and crash
    even when idle, with no module loaded. So there the second CPU is online only while the probes are attached."""
    if not t.cpus_are_parallel:
        return quote("staprun", *arguments, "-c", load)
    staprun = quote("staprun", *arguments, "-c", f"{PLUG} && {{ {load}; }} && {UNPLUG}")
    return f"{{ {UNPLUG} && {staprun} && {PLUG}; }}"
