# SPDX-License-Identifier: GPL-2.0-or-later
"""Emulated CPUs take turns, or run in parallel. A stress test runs both ways."""
import functools

from .tools import options


def in_parallel(test):
    """A slow copy of a test, with parallel CPUs. Its load must run only while the probes are attached."""
    @functools.wraps(test)
    def copy(t):
        yield from test(t)

    usual = getattr(test, "options", {})
    return options(**{**usual, "slow": True, "guest": [*usual.get("guest", ()), "-p"]})(copy)
