# SPDX-License-Identifier: GPL-2.0-or-later
"""Each fuzz target, once on its seeds and on the inputs that have made it fail."""
import pathlib

from harness import expect

HERE = pathlib.Path(__file__).parent


def replayer(target):
    def replay(t):
        # Programs find the viewer's files through this link.
        (t.folder / ".sources").symlink_to(HERE.parents[1])
        (t.folder / "bin").mkdir()
        expect(t.run(HERE / "link", t.build, target, "bin/replay", "gcc", "-w", "-fsanitize=address,undefined",
                     "-fno-sanitize-recover=all", HERE / "replay.c"))
        expect(t.run(HERE / "seeds.py", target, "inputs"))
        inputs = sorted((t.folder / "inputs").iterdir())
        expect(t.run("bin/replay", *inputs, timeout=60, env={"ASAN_OPTIONS": "hard_rss_limit_mb=1024"}),
               stderr=f"replayed {len(inputs)} inputs")
    return replay


for source in sorted(HERE.glob("targets/*.c")):
    globals()[f"test_{source.stem}"] = replayer(source.stem)
