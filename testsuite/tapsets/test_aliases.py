# SPDX-License-Identifier: GPL-2.0-or-later
"""Each alias fires in a known workload, with the right variables."""
from harness import expect, options, quote
from harness.alias_tables import NEVER, rows, workload


def check(t, name):
    table = rows(name, t.series())
    script = ["global met, failed", "@define ours %( pid() == target() %)"]
    for number, (alias, condition) in enumerate(table):
        script.append(f"probe {alias} {{ try {{ if ({condition}) met[{number}] = 1 }} "
                      f"catch (why) {{ failed[{number}] = why }} }}")
    script.append('probe end { foreach (n in met) println(n); foreach (n in failed) printdln(" ", n, failed[n]) }')
    (t.folder / "events.stp").write_text("\n".join(script))
    module = t.module("-DSTP_NO_OVERLOAD", "-DMAXSKIPPED=100000000", "events.stp")
    traced = quote("staprun", module, "-c", workload(t, name, "run"))
    result = expect((yield workload(t, name, "setup") + " && " + traced))
    lines = result.stdout.splitlines()
    problems = [f"{table[int(line.split()[0])][0]}: {line}" for line in lines if " " in line]
    problems += [f"{alias}: never {condition}" for number, (alias, condition) in enumerate(table)
                 if str(number) not in lines and condition != NEVER]
    assert not problems, "\n".join(problems) + result.stderr


@options(each_kernel=True, timeout=400, stock_only=True, two_cpus=True, slow=True, in_matrix=True)
def test_system(t):
    yield from check(t, "system")


@options(guest=["-m", "1024"], timeout=900, slow=True)
def test_devices(t):
    t.module("-g", "-e", "%{\n#include <linux/sched/signal.h>\n%} function flush() %{ flush_signals(current); %}"
             "probe oneshot { flush() }", name="flusher")
    yield from check(t, "devices")


@options(guest=["-m", "1000"], timeout=900, slow=True)
def test_nfs(t):
    yield from check(t, "nfs")
