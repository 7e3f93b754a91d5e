# SPDX-License-Identifier: GPL-2.0-or-later
"""Guests that stand for production hosts. A guest's network reaches nothing; one port leads in from loopback."""
import contextlib
import os
import pathlib
import re
import signal
import socket
import subprocess
import time

from .tools import Tools, expect, quote


def steps(**commands):
    """One guest command that runs each of these, and keeps its results for outcomes()."""
    return "\n".join(f"({command}\n) >{name}.stdout 2>{name}.stderr; echo $? >{name}.status"
                     for name, command in commands.items())


def outcomes(t, result):
    expect(result)

    def outcome(name):
        def read(kind):
            return (t.folder / f"{name}.{kind}").read_bytes()
        return type(result)(int(read("status")), read("stdout"), read("stderr").decode(errors="replace"))
    return outcome


def until(condition):
    """A shell command that waits for another to succeed."""
    return f"until {condition}; do sleep 0.1; done"


def wait_for(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)
    return found


def release(t, kernel):
    return Tools(t.build, kernel, t.folder).kernel_paths()[0]


def altered(module, name, old, new):
    data = module.read_bytes()
    assert old in data and len(old) == len(new)
    copy = module.with_name(name)
    copy.write_bytes(data.replace(old, new))
    return copy


def server_program(path):
    """scripts/prepare-production unpacks the servers that are not installed."""
    cache = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache")
    kernels = pathlib.Path(os.environ.get("TAPWRIGHT_KERNELS") or cache / "tapwright/kernels")
    found = [root / path for root in (pathlib.Path("/"), kernels / "servers") if (root / path).exists()]
    assert found, f"/{path} is missing; run ./bootstrap prepare"
    return found[0]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def qemu_options(*words):
    return [part for word in words for part in ("-q", str(word))]


@contextlib.contextmanager
def background(t, name, *argv):
    """Its output goes to NAME.out and NAME.err."""
    path = f"{t.build / 'bin'}:{os.environ['PATH']}"
    with open(t.folder / f"{name}.out", "wb") as out, open(t.folder / f"{name}.err", "wb") as err:
        process = subprocess.Popen([str(word) for word in argv], cwd=t.folder, stdin=subprocess.DEVNULL, stdout=out,
                                   stderr=err, env={**os.environ, "PATH": path, "TMPDIR": str(t.folder)},
                                   start_new_session=True)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGKILL)
        process.wait()


def wait_for_text(t, process, name, pattern):
    def found():
        match = re.search(pattern, (t.folder / name).read_text(), re.M)
        assert match or process.poll() is None, (t.folder / name).with_suffix(".err").read_text()
        return match
    return wait_for(found, f"/{pattern}/ in {name}")


def networked_guest(t, name, kernel, port, guest_port, command):
    network = ('/sbin/modprobe -d "$TAPWRIGHT_MODULE_ROOT" virtio_net && ip=/run/guest/bin/ip && '
               "$ip address add 10.0.2.15/24 dev eth0 && $ip link set eth0 up")
    return background(t, name, t.program("stap-vm"), "-r", kernel, "-m", "512", "-c", "1", *qemu_options(
        "-netdev", f"user,id=net,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:{port}-:{guest_port}",
        "-device", "virtio-net-pci,netdev=net,romfile="), "--", "sh", "-c", f"{network} && {command}")


def bare_root(t, *files):
    """A command that makes /run/bare, which holds staprun, its libraries, these files, and nothing else."""
    libraries = re.findall(r"(/\S+) \(0x", expect(t.run("ldd", t.program("staprun"))).stdout)
    folder = pathlib.Path(next(library for library in libraries if "libnss3" in library)).parent
    # NSS loads these itself.
    libraries += [*folder.glob("libsoftokn3.so"), *folder.glob("libfreebl*.so")]
    return " && ".join(["mkdir /run/bare /run/bare/proc /run/bare/sys /run/bare/dev",
                        quote("cp", "-L", "--parents", *libraries, "/run/bare"),
                        quote("cp", t.program("staprun"), *files, "/run/bare"),
                        *(f"mount --bind /{name} /run/bare/{name}" for name in ("proc", "sys", "dev"))])
