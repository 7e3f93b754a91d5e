# SPDX-License-Identifier: GPL-2.0-or-later
"""Goes once through much of the kernel, while the ftrace instance in the argument is switched on.

It starts and ends in step with the tracer, through two pipes."""
import fcntl
import mmap
import os
import pathlib
import signal
import socket
import subprocess
import sys
import threading
import time


def files(folder):
    os.mkdir(f"{folder}/folder")
    with open(f"{folder}/folder/data", "w+b", buffering=0) as file:
        os.posix_fallocate(file.fileno(), 0, 65536)
        file.write(bytes(range(256)) * 300)
        fcntl.lockf(file, fcntl.LOCK_EX)
        fcntl.flock(file, fcntl.LOCK_SH)
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        with mmap.mmap(file.fileno(), 8192) as mapped:
            mapped[0] = mapped[5000]
        file.truncate(100)
    os.rename(f"{folder}/folder/data", f"{folder}/moved")
    os.unlink(f"{folder}/moved")
    os.sync()


def network(family, host):
    with socket.create_server((host, 0), family=family) as server:
        address = server.getsockname()[:2]
        with socket.create_connection(address) as client, server.accept()[0] as served:
            client.send(b"hello")
            served.recv(5)
    with socket.socket(family) as refused, socket.socket(family, socket.SOCK_DGRAM) as unheard:
        refused.connect_ex(address)
        unheard.sendto(b"x", address)


def processes():
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.001)
    thread = threading.Thread(target=time.sleep, args=(0.005,))
    thread.start()
    thread.join()
    os.mkdir("/sys/fs/cgroup/varied")
    os.rmdir("/sys/fs/cgroup/varied")
    pathlib.Path("/proc/self/oom_score_adj").write_text("7")
    subprocess.run(["/run/guest/busybox", "true"], check=True)


switch = pathlib.Path(sys.argv[1], "tracing_on")
pathlib.Path("/tmp/ready").write_text("\n")
pathlib.Path("/tmp/go").read_text()
switch.write_text("1")
for mounted in sys.argv[2:]:
    files(mounted)
network(socket.AF_INET, "127.0.0.1")
network(socket.AF_INET6, "::1")
processes()
switch.write_text("0")
pathlib.Path("/tmp/ready").write_text("\n")
