# SPDX-License-Identifier: GPL-2.0-or-later
"""Examples of systemtap-doc, and what in their output does not depend on the run."""
import dataclasses
import pathlib
import re

from harness import quote


@dataclasses.dataclass
class Example:
    lines: str = "errands"  # those that are kept
    varies: str = r"\d+"  # what is masked in them
    arguments: tuple = ()
    has_ties: bool = False  # rows that sort alike, whose order doc/from-systemtap.md lists as a difference


EXAMPLES = {
    "general/ansi_colors2": Example("", varies="^$"),
    "general/para-callgraph": Example(varies=r"^ *\d+|\(\d+\)|path=0x\w+",
                                      arguments=('process("{}").function("step_*")',)),
    "io/iotime": Example(varies=r"^\d+ \d+|time: \d+"),
    "process/forktracker": Example(r"errands \(", varies=r"^.*? : |\d+"),
    # SystemTap has a fork return in the child too; doc/from-systemtap.md lists that.
    "process/procmod_watcher": Example("errands: (?!pid 0$)", varies=r" *\d+"),
    "process/sig_by_proc": Example("^errands +errands", varies="^$", has_ties=True),
    "process/sleeptime": Example(),
    "process/strace": Example(r"(?s)close\(99\).*", varies=r"0x\w{6,}|(?<=[ (])\d\d+(?=, [S0]|$)|^.* \d{4}\.\d+ "),
    "process/syscalls_by_proc": Example("errands|#", varies=r"\d+ *"),
}


def module_name(name):
    return re.sub(r"\W", "_", name)


def arguments(folder, name, workload):
    return ["-w", folder / f"{name}.stp", *(word.format(workload) for word in EXAMPLES[name].arguments)]


def build_workload(t):
    return t.compile(pathlib.Path(__file__).parent / "data/errands.c", "-static", "-w")


def command(staprun, modules, workload):
    return " && ".join(quote(staprun, "-o", f"{module}.out", module, "-c", workload) for module in modules)


def steady(name, output):
    example = EXAMPLES[name]
    kept = re.findall(example.lines, output)[0].splitlines() if example.lines.startswith("(?s)") else \
        [line for line in output.splitlines() if re.search(example.lines, line)]
    return [re.sub(example.varies, "_", line) for line in (sorted(kept) if example.has_ties else kept)]
