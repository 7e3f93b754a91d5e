# SPDX-License-Identifier: GPL-2.0-or-later
"""The tables in tapsets/data/*.events. A row is an alias, a condition that one of its hits must meet,
and optionally the series that it is for, as 6.1..6.6 with either end open."""
import re
import sys

from .tools import SOURCE, quote

DATA = SOURCE / "testsuite/tapsets/data"
NEVER = "0"


def alternatives(pattern):
    braces = re.search(r"\{(.*?)\}", pattern)
    if not braces:
        return [pattern]
    return [name for word in braces.group(1).split(",")
            for name in alternatives(pattern[:braces.start()] + word + pattern[braces.end():])]


def is_within(series, bounds):
    first, last = ([int(number) for number in re.findall(r"\d+", end)] for end in (bounds or "..").split(".."))
    return first <= list(series) <= (last or list(series))


def rows(table="*", series=None):
    return [(alias, condition) for path in sorted(DATA.glob(f"{table}.events"))
            for pattern, condition, only in re.findall(r"^([^#\s]+)\t([^\t\n]+)\t?(.*)", path.read_text(), re.M)
            if series is None or is_within(series, only)
            for alias in alternatives(pattern)]


def workload(t, table, function):
    """The command for the "setup" or the "run" of a table's workload."""
    release, _, root = t.kernel_paths()
    return quote(sys.executable, "-BES", DATA / f"{table}.py", f"{root}/lib/modules/{release}", function)
