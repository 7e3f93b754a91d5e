# SPDX-License-Identifier: GPL-2.0-or-later
"""All of the runtime builds for arm64, and imports only what that kernel exports."""
import os
import pathlib
import re

from harness import arm64
from harness.tools import SOURCE, expect, options

RUNTIME = SOURCE / "runtime"


@options(kernels=[arm64.release()], slow=True)
def test_every_unit_builds(t):
    tree = t.kernel_paths()[1]
    exported = {line.split()[1] for line in pathlib.Path(tree, "Module.symvers").read_text().splitlines()}
    texts = {path: path.read_text() for path in RUNTIME.rglob("*.[ch]")}
    features = set(re.findall(r"TW_EXPORTED_(\w+)", "".join(texts.values()))) & exported
    included = {(path.parent / name).resolve() for path, text in texts.items()
                for name in re.findall(r'#include "(.*\.c)"', text)}
    objects = []
    for path in sorted(path for path in texts if path.suffix == ".c" and path not in included):
        objects.append(f"unit{len(objects)}.o")
        (t.folder / objects[-1]).with_suffix(".c").write_text(
            "".join(f"#define TW_EXPORTED_{name}\n" for name in features) + f'#include "{path}"\n')
    (t.folder / "Kbuild").write_text(f"obj-m := {' '.join(objects)}\nccflags-y := -g0 -w -mno-outline-atomics\n"
                                     "ccflags-remove-y := $(CC_FLAGS_FTRACE)\n")
    expect(t.run("make", "-sk", f"-j{os.cpu_count()}", "-C", tree, f"M={t.folder}",
                 "CROSS_COMPILE=aarch64-linux-gnu-", *objects))
    imports = expect(t.run("aarch64-linux-gnu-nm", "-u", "-j", *objects)).stdout.split()
    missing = {name for name in imports if not name.startswith(("tw_", "unit", "__this_module"))} - exported
    assert not missing, missing
