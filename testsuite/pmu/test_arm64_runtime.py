# SPDX-License-Identifier: GPL-2.0-or-later
"""All of the runtime builds for arm64, and imports only what that kernel exports."""
from harness import arm64
from harness.tools import SOURCE, expect, options


@options(kernels=[arm64.release()], slow=True)
def test_every_unit_builds(t):
    expect(t.run(SOURCE / "scripts/check-runtime", t.build, "units", t.kernel), "")
