# SPDX-License-Identifier: GPL-2.0-or-later
"""LTTng from Debian's packages, made able to run on the test kernel."""
import os
import pathlib
import re
import shutil

from harness import expect, quote


def install_modules(tools, tree):
    """A folder to lay over /usr/lib, since LTTng's daemon insists on loading its modules by itself."""
    release, _, root = tools.kernel_paths()
    folder = tools.folder / "installed/lib/modules" / release
    folder.mkdir(parents=True)
    for path in [*tree.rglob("*.ko"), *pathlib.Path(f"{root}/lib/modules/{release}").glob("modules.builtin*")]:
        shutil.copy(path, folder)
    expect(tools.run("/sbin/depmod", "-b", tools.folder / "installed", release))
    return tools.folder / "installed/lib"


def lttng_command(tools):
    """Records the $load's system calls in /tmp/lttng. None if LTTng cannot be used."""
    sources = sorted(pathlib.Path("/usr/src").glob("lttng-modules-*"))
    if not sources or not shutil.which("lttng") or not shutil.which("babeltrace2"):
        print("LTTng is left out: it needs lttng-modules-dkms, lttng-tools and babeltrace2")
        return None
    tree = shutil.copytree(sources[-1], tools.folder / "lttng")
    # System calls need no probe module, and some of those do not build.
    probes = tree / "src/probes/Kbuild"
    probes.write_text(re.sub(r"lttng-probe-[\w-]+\.o", "", probes.read_text()))
    built = tools.run("stap-prep", "-r", tools.kernel, "--make", tree / "src", "--", f"-j{os.cpu_count()}", "modules",
                      "CONFIG_LTTNG=m", "CONFIG_DEBUG_INFO_BTF_MODULES=", timeout=3600)
    if built.status:
        print(f"LTTng is left out: it does not build: {built.stderr[-300:]}")
        return None
    # Its daemon starts a consumer, and both end with the namespace.
    return quote("unshare", "-mpf", "--mount-proc", "sh", "-c", f"""
        mount -t overlay -o lowerdir={install_modules(tools, tree)}:/usr/lib none /usr/lib &&
            mount -t tmpfs none /run && lttng-sessiond -d || exit
        rm -rf /tmp/lttng; lttng create bench -o /tmp/lttng &&
            lttng enable-channel -k --subbuf-size=1M --num-subbuf=8 calls &&
            lttng enable-event -k -c calls --syscall getppid && lttng start && $load && lttng stop && lttng destroy""")
