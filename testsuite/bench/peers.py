# SPDX-License-Identifier: GPL-2.0-or-later
"""SystemTap and LTTng from Debian's packages, made able to build for the test kernel."""
import os
import pathlib
import re
import shutil

from harness import expect, quote
from machine import run_measured


def print_table(header, rows):
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


class SystemTap:
    STAP = "/usr/bin/stap"
    STAPRUN = "/usr/bin/staprun"
    RUNTIME = pathlib.Path("/usr/share/systemtap/runtime")

    @classmethod
    def find(cls, tools, native):
        if cls.RUNTIME.exists():
            return cls(tools, native)
        print("SystemTap is not installed, so its column is empty")
        return None

    def __init__(self, tools, native):
        self.tools = tools
        self.runtime = tools.folder / "systemtap-runtime"
        self.tree = tools.folder / "systemtap-kernel"
        # A stable update of 6.1 renamed a function that SystemTap calls by its address.
        shutil.copytree(self.RUNTIME, self.runtime)
        expect(tools.run("sh", "-c", r"grep -rlw task_work_cancel . | xargs -r sed -i "
                         r"'s/\btask_work_cancel\b/task_work_cancel_func/g'", cwd=self.runtime))
        # Debian's System.map is a stub, so the real one is taken from the kernel.
        self.tree.mkdir()
        for entry in pathlib.Path(tools.kernel_paths()[1]).iterdir():
            if entry.name != "System.map":
                (self.tree / entry.name).symlink_to(entry.resolve())
        # It looks for tracepoints in the headers that Debian's makefile includes.
        if not (self.tree / "source").exists():
            (self.tree / "source").symlink_to(pathlib.Path((self.tree / "Makefile").read_text().split()[-1]).parent)
        symbols = run_measured(tools, native, ["-k", "nokaslr"], "grep", "-v", r"\[", "/proc/kallsyms")
        (self.tree / "System.map").write_bytes(symbols.raw)

    def build(self, text, name, cache="systemtap-cache"):
        """kprobe.function is its kernel.function for a kernel with no debug package."""
        return self.tools.run(self.STAP, "-r", self.tree, "-R", self.runtime, "-p4", "-w", "-m", name,
                              *["--ldd"] * ("ubacktrace" in text),
                              "-DSTP_NO_OVERLOAD", "-e", text.replace("kernel.function", "kprobe.function"),
                              env={"SYSTEMTAP_DIR": str(self.tools.folder / cache), "PATH": os.environ["PATH"]},
                              timeout=1800)


def install_modules(tools, tree):
    """A folder to lay over /usr/lib, since LTTng's daemon insists on loading its modules by itself."""
    release, _, root = tools.kernel_paths()
    folder = tools.folder / "installed/lib/modules" / release
    folder.mkdir(parents=True)
    for path in [*tree.rglob("*.ko"), *pathlib.Path(f"{root}/lib/modules/{release}").glob("modules.builtin*")]:
        shutil.copy(path, folder)
    expect(tools.run("/sbin/depmod", "-b", tools.folder / "installed", release))
    return tools.folder / "installed/lib"


def lttng_command(tools, load):
    """Records the load's system calls, and leaves their number in $out. None if LTTng cannot be used."""
    sources = sorted(pathlib.Path("/usr/src").glob("lttng-modules-*"))
    if not sources or not shutil.which("lttng") or not shutil.which("babeltrace2"):
        print("LTTng is left out: it needs lttng-modules-dkms, lttng-tools and babeltrace2")
        return None
    tree = shutil.copytree(sources[-1], tools.folder / "lttng")
    # System calls need no probe module, and some of those do not build.
    probes = tree / "src/probes/Kbuild"
    probes.write_text(re.sub(r"lttng-probe-[\w-]+\.o", "", probes.read_text()))
    built = tools.run("make", "-s", f"-j{os.cpu_count()}", f"KERNELDIR={tools.kernel_paths()[1]}", f"PWD={tree}",
                      "CONFIG_DEBUG_INFO_BTF_MODULES=", cwd=tree, timeout=3600)
    if built.status:
        print(f"LTTng is left out: it does not build: {built.stderr[-300:]}")
        return None
    return quote("unshare", "-m", "sh", "-c", f"""
        mount -t overlay -o lowerdir={install_modules(tools, tree)}:/usr/lib none /usr/lib &&
            lttng-sessiond -d || exit
        lttng create bench -o /tmp/lttng &&
            lttng enable-channel -k --subbuf-size=1M --num-subbuf=8 calls &&
            lttng enable-event -k -c calls --syscall getppid && lttng start && {load} && lttng stop && lttng destroy
        kill $(cat /run/lttng/lttng-sessiond.pid)""") + \
        " && babeltrace2 /tmp/lttng | grep -c syscall_entry_getppid >$out"
