# SPDX-License-Identifier: GPL-2.0-or-later
"""Where the measured commands run."""
from harness import expect


def run_measured(tools, native, guest_options, *argv):
    """In a guest, or with --native on this machine."""
    guest = [] if native else ["stap-vm", "-r", tools.kernel, *guest_options, "--"]
    return expect(tools.run(*guest, *argv, timeout=3600))
