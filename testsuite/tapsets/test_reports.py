# SPDX-License-Identifier: GPL-2.0-or-later
"""Functions that print, or that act on the output."""
import re

from harness import expect, options, quote

STACK = r"""
probe kernel.function("chmod_common") {
    if (!target_set_pid(pid())) next
    stack = callers(2)
    printf("%s\n%s\n", caller(), symdata(addr()))
    print_syms(stack); println("--"); print_stack(stack); println("--")
    println(sprint_syms_brief(stack)); println("--")
    printf("%016x\n", pointer_arg(1)); print_regs()
}
"""


def test_stacks_and_registers(t):
    command = "touch /tmp/reports && chmod 600 /tmp/reports && grep -w chmod_common /proc/kallsyms >symbol"
    text = expect((yield quote("staprun", t.module("-e", STACK), "-c", command))).stdout
    first, again, brief, registers = text.split("--\n")
    caller, data, *frames = first.splitlines()
    start = int((t.folder / "symbol").read_text().split()[0], 16)
    offset = int(re.fullmatch(r"chmod_common\+0x(\w+)/0x\w+ \[kernel\]", data).group(1), 16)
    assert frames[0].split() == [hex(start + offset), ":", *data.split()], text
    name, address = caller.split()
    assert "chmod" in name and frames[1].split()[0] == address and again.splitlines() == frames, text
    assert re.findall(r"^(\w+)\+", brief, re.M)[:2] == ["chmod_common", name], text
    argument, dump = registers.split("\n", 1)
    assert re.search(rf"(?i)\b(rdi|x0): {argument}", dump), text


def test_switch_file_and_watch_totals(t):
    module = t.module("-e", """
        probe pmc.watch("w").events("cpu-clock") {}
        global most, sum
        probe procfs("say").write {
            pmc_startwatch("w"); print($value); pmc_stopwatch("w")
            time = pmc_elapsed("w", "cpu-clock"); sum += time; most = time > most ? time : most
        }
        probe procfs("switch").write { switch_file() }
        probe end { printdln(" ", pmc_total("w", "cpu-clock") == sum, pmc_max("w", "cpu-clock") == most, most > 0) }
        """, name="reports")
    files = "/proc/systemtap/reports"
    command = f"echo one >{files}/say; until grep -q one out; do sleep 0.1; done; echo >{files}/switch; " \
        f"until [ -e out.1 ]; do sleep 0.1; done; echo two >{files}/say"
    expect((yield quote("staprun", module, "-o", "out", "-c", command)))
    parts = [(t.folder / name).read_text() for name in ("out", "out.1")]
    assert parts == ["one\n", "two\n1 1 1\n"], parts


@options(each_kernel=True, slow=True)
def test_last_words(t):
    """These fill the kernel's log with what the harness takes for harm, so they have a guest to themselves."""
    module = t.module("-g", "-e", """
        probe kernel.function("chmod_common") { dump_stack() }
        probe vm.oom_kill { panic("chosen: " . task_execname(task)) }""")
    victim = "chmod 1777 /tmp; dmesg >log; sync; echo 1000 >/proc/self/oom_score_adj; echo f >/proc/sysrq-trigger; " \
        "while :; do :; done"
    result = t.run("stap-vm", "-r", t.kernel, "-s", t.folder, "--", "staprun", module, "-c", victim)
    assert re.search(r"Call Trace:.*chmod_common", (t.folder / "log").read_text(), re.S)
    assert result.status and "Kernel panic - not syncing: chosen: sh" in result.stderr, result
