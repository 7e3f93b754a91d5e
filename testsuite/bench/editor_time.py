# SPDX-License-Identifier: GPL-2.0-or-later
"""How long the language server takes to answer, once its indexes are cached."""
import statistics
import time

from harness import SOURCE
from harness.editor import Editor
from tables import print_table

REPEATS = 7
READ = 'probe kernel.function("vfs_read") { '
QUESTIONS = [
    ("a kernel function's name", "completion", 'probe kernel.function("vfs_|'),
    ("a tracepoint's name", "completion", 'probe kernel.trace("sched_|'),
    ("a probe point", "completion", "probe syscall.op|"),
    ("a member", "completion", READ + "$file->f_inode->|"),
    ("a function or variable", "completion", READ + "exe|"),
    ("hover", "hover", READ + "exec|name() }"),
    ("a definition", "definition", READ + "exec|name() }"),
]


def milliseconds(action):
    def once():
        start = time.monotonic()
        action()
        return 1000 * (time.monotonic() - start)

    return f"{statistics.median(once() for _ in range(REPEATS)):.0f}"


def measure(tools):
    with Editor(tools) as editor:
        rows = [[f"errors in {name}", milliseconds(lambda: editor.open((SOURCE / "examples" / name).read_text()))]
                for name in ("tcplife.stp", "syscount.stp")]
        for name, method, marked in QUESTIONS:
            assert editor.ask(method, marked)["result"]
            rows.append([name, milliseconds(lambda: editor.ask(method))])
    print_table("Milliseconds for the language server's answer; the target is 100", ["Question", "Time"], rows)
