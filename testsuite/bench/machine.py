# SPDX-License-Identifier: GPL-2.0-or-later
"""Where the measured commands run."""
from harness import expect

# Gives the nanoseconds that the CPUs have not been idle.
BUSY = """busy() { sleep 0.01; awk '/^cpu/ { sum += $8 } END { printf "%.0f\\n", sum }' /proc/schedstat; }"""


def run_measured(tools, native, guest_options, *argv):
    """In a guest, or with --native on this machine."""
    guest = [] if native else ["stap-vm", "-r", tools.kernel, *guest_options, "--"]
    return expect(tools.run(*guest, *argv, timeout=3600))


def run_script(tools, native, guest_options, lines):
    """In the tools' folder, which it may write to."""
    (tools.folder / "measure").write_text("\n".join([BUSY, *lines, "exit 0\n"]))
    return run_measured(tools, native, [*guest_options, "-s", tools.folder], "sh", "measure")


def written(tools, name):
    path = tools.folder / name
    return path.read_text(errors="replace") if path.exists() else ""


def with_warm_cache(tools, *builds):
    """Settings under which a guest's stap finds what these have compiled."""
    settings = {"SYSTEMTAP_DIR": str(tools.folder / "home"), "TAPWRIGHT_KERNELS": tools.kernel_paths()[2]}
    for arguments in builds:
        expect(tools.stap("-p4", *arguments, env=settings))
    return list(map("=".join, settings.items()))
