# SPDX-License-Identifier: GPL-2.0-or-later
"""Each row of data/*.events is an alias, and a condition that the workload of that name must meet."""
import pathlib
import re
import sys

from harness import expect, options, quote
from harness.tools import SOURCE

DATA = pathlib.Path(__file__).parent / "data"


def rows(path):
    return re.findall(r"^([a-z][\w.]+)\s+(.+)$", path.read_text(), re.M)


def check(t, name):
    table = rows(DATA / f"{name}.events")
    script = ["global met, failed", "@define ours %( pid() == target() %)"]
    for number, (alias, condition) in enumerate(table):
        script.append(f"probe {alias} {{ try {{ if ({condition}) met[{number}] = 1 }} "
                      f"catch (why) {{ failed[{number}] = why }} }}")
    script.append('probe end { foreach (n in met) println(n); foreach (n in failed) printdln(" ", n, failed[n]) }')
    (t.folder / "events.stp").write_text("\n".join(script))
    module = t.module("-DSTP_NO_OVERLOAD", "-DMAXSKIPPED=1000000", "events.stp")
    release, _, root = t.kernel_paths()
    workload = [sys.executable, "-IS", DATA / "events.py", pathlib.Path(root, "lib/modules", release)]
    traced = quote("staprun", module, "-c", quote(*workload, name))
    result = expect((yield quote(*workload, name + "_setup") + " && " + traced))
    lines = result.stdout.splitlines()
    problems = [f"{table[int(line.split()[0])][0]}: {line}" for line in lines if " " in line]
    problems += [f"{alias}: never {condition}" for number, (alias, condition) in enumerate(table)
                 if str(number) not in lines and condition != "0"]
    assert not problems, "\n".join(problems) + result.stderr


@options(timeout=400)
def test_system(t):
    yield from check(t, "system")


@options(guest=["-m", "1024"], timeout=400, slow=True)
def test_storage(t):
    yield from check(t, "storage")


def test_every_alias_has_a_row(t):
    families = {alias.split(".")[0] for path in DATA.glob("*.events") for alias, _ in rows(path)}
    listed = {alias for path in DATA.glob("*.events") for alias, _ in rows(path)}
    documented = {alias for path in (SOURCE / "tapsets").glob("*.stp")
                  for alias in re.findall(r"\* probe (\S+) - ", path.read_text()) if alias.split(".")[0] in families}
    assert documented == listed, documented ^ listed
