# SPDX-License-Identifier: GPL-2.0-or-later
"""The checks that the project runs on itself."""
import shutil

from harness import SOURCE, discovery, expect, guests, options
from harness.tools import Tools


def test_includes_that_point_the_wrong_way(t):
    (t.folder / "scripts").mkdir()
    check = shutil.copy(SOURCE / "scripts/check-includes", t.folder / "scripts")
    for name, text in {"staprun/a.h": "", "translator/sema/b.h": "", "runtime/core/c.h": "",
                       "translator/emit/fine.c": '#include "sema/b.h"',
                       "translator/emit/across.c": '#include "staprun/a.h"',
                       "translator/lower/up.c": '#include "sema/b.h"',
                       "common/inside.c": '#include "runtime/core/c.h"',
                       "runtime/lib/arch.c": "#ifdef CONFIG_ARM64",
                       "runtime/lib/feature.c": "#if TW_HAVE_IT",
                       "runtime/new/folder.c": ""}.items():
        (t.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (t.folder / name).write_text(text)
    named = {line.split(":")[0].split("/")[-1] for line in expect(t.run(check), status=1).stdout.splitlines()}
    assert named == {"across.c", "up.c", "inside.c", "arch.c", "feature.c", "folder.c"}


@options(slow=True)
def test_a_crash_fails_its_test_and_no_other(t):
    """The timeout is a day, so only noticing the crash can end this."""
    def running(command):
        @options(timeout=86400)
        def test(_):
            expect((yield command))
        return test

    commands = "true", "echo c >/proc/sysrq-trigger; sleep 86400", "true"
    runs = [discovery.Run(command, running(command), Tools(t.build, t.kernel, t.folder / str(number))).start()
            for number, command in enumerate(commands)]
    before, crash, after = guests.run_batch(runs)
    assert not before.failure and "sysrq triggered crash" in crash.failure and not after.failure, crash.failure
