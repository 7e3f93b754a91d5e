# SPDX-License-Identifier: GPL-2.0-or-later
"""What a test can do."""
import dataclasses
import difflib
import fcntl
import os
import pathlib
import re
import shlex
import shutil
import subprocess

from . import matrix

SOURCE = pathlib.Path(__file__).resolve().parents[2]
KERNELS = ["6.1", "6.12"]
OLDEST_AND_NEWEST = ["5.10", "7"]
ARM64_PREFIX = "aarch64-linux-gnu-"
COMPILER_WARNING = re.compile(r"warning: .*\[-W")


def quote(*words):
    return shlex.join(str(word) for word in words)


def options(**settings):
    """kernels=[...], guest=[stap-vm options], timeout=SECONDS, and:
    each_kernel=True  kernels differ for it, even if it has no guest
    two_cpus=True     it needs a second CPU, which the quick run gives only to such tests and to stress/
    sample=True       CI runs it on the oldest and newest kernels too
    slow=True         CI leaves it out; so does make check-kernels, unless in_matrix=True
    on_request=True   it runs only if its file is named
    x86_only=True     its workload, tools or answers are x86's
    gcc_only=True     it expects what gcc makes of a module
    stock_only=True   it needs Debian's own kernel packages
    since=(5, 18)     it is about a part that earlier kernels do not have"""
    def decorate(test):
        test.options = settings
        return test
    return decorate


@dataclasses.dataclass
class Result:
    status: int
    raw: bytes
    stderr: str

    @property
    def stdout(self):
        return self.raw.decode(errors="surrogateescape")

    def __str__(self):
        return f"status {self.status}\n--- stdout\n{self.raw[-3000:].decode(errors='replace')}" \
               f"--- stderr\n{self.stderr[-5000:]}"


def expect(result, stdout=None, status=0, stderr=()):
    """Checks the status, the exact output, and regular expressions in the standard error."""
    assert result.status == status, f"expected status {status}, got {result}"
    if stdout is not None and result.stdout != stdout:
        difference = difflib.unified_diff(stdout.splitlines(True), result.stdout.splitlines(True), "expected", "got")
        raise AssertionError(ascii("".join(difference)[:5000]).replace("\\n", "\n") + result.stderr[-2000:])
    for pattern in [stderr] if isinstance(stderr, str) else stderr:
        assert re.search(pattern, result.stderr), f"no /{pattern}/ in {result}"
    return result


class Tools:
    """A test's argument. Its folder is writable from the host and from the guest."""

    patience = 1  # how many times longer than usual a guest may take
    is_thorough = False  # the whole matrix is being run
    gives_two_cpus = False  # to every guest
    cpus_are_parallel = False

    def __init__(self, build, kernel, folder):
        self.build = build
        self.kernel = kernel
        self.folder = folder
        self.modules = 0
        self.on_arm64 = kernel.endswith("arm64")
        self.on_small_kernel = matrix.is_small(kernel)

    def program(self, name):
        return self.build / "bin" / name

    def environment(self, changes=None):
        return {**os.environ, "PATH": f"{self.build / 'bin'}:{os.environ['PATH']}", **(changes or {})}

    def run(self, *argv, stdin=b"", env=None, cwd=None, timeout=600):
        done = subprocess.run([str(word) for word in argv], input=stdin, capture_output=True, timeout=timeout,
                              cwd=cwd or self.folder, env=self.environment(env))
        return Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))

    def stap(self, *arguments, **settings):
        return self.run(self.program("stap"), "-r", self.kernel, *arguments, **settings)

    def module(self, *arguments, name=None):
        """Builds a module from stap's arguments, and returns its path."""
        self.modules += 1
        name = name or f"test{self.modules}"
        result = expect(self.stap("-p4", "--vp", "0001", "-m", name, *arguments))
        assert not COMPILER_WARNING.search(result.stderr), result
        return self.folder / f"{name}.ko"

    def for_target(self, tool):
        """A GNU compiler or binary utility, for the kernel's architecture."""
        return ARM64_PREFIX * self.on_arm64 + tool

    def compile(self, source, *flags, name=None, compiler="gcc"):
        """Builds a C workload, and returns its path."""
        if self.on_arm64:
            flags += ("-idirafter", "/usr/include/x86_64-linux-gnu")  # for sys/sdt.h, which is portable
            flags += ("--target=aarch64-linux-gnu",) * compiler.startswith("clang")
        compiler = compiler if compiler.startswith("clang") else self.for_target(compiler)
        program = self.folder / (name or pathlib.Path(source).stem)
        expect(self.run(compiler, "-O2", "-g", "-pthread", source, "-o", program, *flags, "-ldl"))
        return program

    def kernel_module(self, name, sources, kbuild=None):
        """Builds a module from a folder of C, once for each kernel, and copies it to the test's folder."""
        folder = self.folder.parent / f"{name}-{self.kernel}"
        folder.mkdir(exist_ok=True)
        with open(folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / f"{name}.ko").exists():
                shutil.copytree(sources, folder, dirs_exist_ok=True)
                (folder / "Kbuild").write_text((kbuild or f"obj-m := {name}.o\n") + "ccflags-y += -std=gnu11\n")
                expect(self.run(self.program("stap-prep"), "-r", self.kernel, "--make", folder, "--", "-j2", "modules",
                                "CONFIG_DEBUG_INFO_BTF_MODULES="))
        return pathlib.Path(shutil.copy(folder / f"{name}.ko", self.folder))

    def kernel_paths(self):
        """The release, the build tree, and the root that the kernel is unpacked in."""
        return expect(self.run(self.program("stap-vm"), "-n", "-r", self.kernel)).stdout.splitlines()

    def series(self):
        """Such as (6, 12)."""
        return tuple(map(int, self.kernel_paths()[0].split(".")[:2]))

    def has_option(self, name):
        return f"\nCONFIG_{name}=y" in pathlib.Path(self.kernel_paths()[1], ".config").read_text()
