# SPDX-License-Identifier: GPL-2.0-or-later
"""The newest SystemTap and bpftrace that Debian has, made able to run on a test kernel."""
import pathlib
import re
import shutil

from .tools import SOURCE, expect


class Peers:
    """Unpacks them the first time, and the kernel's debug package too."""

    def __init__(self, tools):
        self.tools = tools
        self.root = pathlib.Path(expect(tools.run(SOURCE / "scripts/unpack-peers", timeout=3600)).stdout.strip())
        self.staprun, self.bpftrace = self.root / "run/staprun", self.root / "run/bpftrace"
        self.examples = self.root / "usr/share/systemtap/examples"
        self.tree = self.root / f"tree-{tools.kernel_paths()[0]}"
        # SystemTap needs the kernel's compiler to be one of this host's.
        config = pathlib.Path(tools.kernel_paths()[1], ".config").read_text()
        self.can_build = bool(shutil.which(re.search(r'CONFIG_CC_VERSION_TEXT="(\S+)', config)[1]))

    def make_tree(self):
        """SystemTap wants the symbols, the DWARF and the shared headers in the build tree itself."""
        release, headers, root = self.tools.kernel_paths()
        expect(self.tools.run(SOURCE / "scripts/unpack-kernel", "--debug", self.tools.kernel, timeout=3600))
        boot = pathlib.Path(root, f"debug-{release}/usr/lib/debug/boot")
        common = next(pathlib.Path(headers).parent.glob(f"linux-headers-{release.split('-cloud')[0]}-common"))
        own = {"source": common, "vmlinux": boot / f"vmlinux-{release}", "System.map": boot / f"System.map-{release}"}
        (self.tree / "boot").mkdir(parents=True, exist_ok=True)
        own["boot/System.map-" + pathlib.Path(headers,
                                              "include/config/kernel.release").read_text().strip()] = own["System.map"]
        for name, target in ({entry.name: entry.resolve() for entry in pathlib.Path(headers).iterdir()} | own).items():
            if name != "Makefile" and not (self.tree / name).exists():
                (self.tree / name).symlink_to(target)
        (self.tree / "vmlinux.h").write_bytes(
            expect(self.tools.run(self.root / "run/bpftool", "btf", "dump", "file", own["vmlinux"], "format", "c")).raw)
        (self.tree / "Makefile").write_text(f"include {common}/Makefile\n")

    def stap(self, *arguments, cache="cache"):
        """It looks for System.map in /boot, and some scripts make it take all memory."""
        if not (self.tree / "Makefile").exists():
            self.make_tree()
        return self.tools.run("unshare", "-rm", "sh", "-c", 'ulimit -v 8000000; mount --bind "$0" /boot && exec "$@"',
                              self.tree / "boot", self.root / "run/stap", "-r", self.tree, *arguments,
                              env={"SYSTEMTAP_DIR": str(self.tree / cache), "PATH": "/usr/bin:/bin"}, timeout=1800)

    def module(self, name, *arguments):
        expect(self.stap("-p4", "-m", name, *arguments))
        return self.tools.folder / f"{name}.ko"
