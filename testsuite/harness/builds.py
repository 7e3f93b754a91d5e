# SPDX-License-Identifier: GPL-2.0-or-later
"""One workload, built by each compiler at each level."""
from .tools import expect

QUICK = ["gcc -O0", "gcc -O2", "clang -O2", "gcc -O2 -m32"]
ALL = [f"{compiler} -O{level}{width}" for compiler in ("gcc", "clang") for level in range(4) for width in ("", " -m32")]


def build_each(t, source, *flags, extra=()):
    """Returns the programs' names, which begin with the source's. Only x86 has 32-bit ones."""
    names = []
    for command in [*(ALL if t.is_thorough else QUICK), *extra]:
        compiler, *own = command.split()
        if "-m32" in own and t.on_arm64:
            continue
        name = source.stem[0] + "-" + "".join([compiler[0], *own]).replace("-", "")[:13]
        if source.suffix == ".cc":
            if "-m32" in own:
                continue
            compiler = {"gcc": "g++", "clang": "clang++"}[compiler]
        t.compile(source, "-w", "-idirafter", "/usr/include/x86_64-linux-gnu", *own, *flags, name=name,
                  compiler=compiler)
        if "-rdynamic" in own:
            expect(t.run(t.for_target("strip"), name))
        names.append(name)
    return names


def run_each(names):
    return "sh -ec '" + "; ".join(f"./{name}" for name in names) + "'"


def rows(result):
    """From lines of "PROGRAM NAME NUMBER...", each program's names with their numbers."""
    found = {}
    for line in expect(result).stdout.splitlines():
        program, name, *numbers = line.split()
        found.setdefault(program, {})[name] = tuple(map(int, numbers))
    return found


def expect_rows(result, names, wanted):
    found = rows(result)
    wrong = [f"{program} {name}: {found.get(program, {}).get(name)}, not {wanted.get(name)}" for program in names
             for name in {**wanted, **found.get(program, {})} if found.get(program, {}).get(name) != wanted.get(name)]
    assert not wrong, "\n".join(wrong) + "\n" + result.stderr
