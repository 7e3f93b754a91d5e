# SPDX-License-Identifier: GPL-2.0-or-later
"""The workload of system.events."""
import contextlib
import ctypes
import fcntl
import os
import select
import signal
import socket
import struct
import sys
import time

from guest import configure, in_child, ipv4_packet, libc, load, long, open_tap, put


def lose_signal_stack():
    libc.sigaltstack(struct.pack("Piq", 0x1000, 0, 0x10000), None)
    os.kill(os.getpid(), signal.SIGUSR1)


def be_traced():
    libc.ptrace(0, 0, None, None)
    os.kill(os.getpid(), signal.SIGSTOP)


def processes():
    for cpu in 0, 1:
        os.sched_setaffinity(0, [cpu])
    for number in signal.SIGUSR1, signal.SIGALRM:
        signal.signal(number, lambda *_: None)
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    signal.sigpending()
    os.kill(os.getpid(), signal.SIGUSR1)
    libc.kill(os.getpid(), 99)
    libc.syscall(200, os.getpid(), signal.SIGWINCH)
    libc.tgkill(os.getpid(), os.getpid(), signal.SIGWINCH)
    timer = long()
    libc.timer_create(1, None, ctypes.byref(timer))
    libc.timer_settime(timer, 0, struct.pack("4q", 0, 0, 0, 20000000), None)
    time.sleep(0.05)
    select.select([], [], [], 0.05)  # unlike nanosleep, it adds no flag to the task's state
    libc.mmap(long(0x70000000000), long(12288), 3, 0x32, -1, long(0))
    ctypes.memset(0x70000000010, 1, 1)
    ctypes.string_at(0x70000002000, 1)
    ctypes.memset(0x70000002000, 1, 1)
    in_child(lambda: ctypes.memset(0x70000000010, 3, 1))
    in_child(lambda: os.execv("/no/such", ["such", "word"]))
    ctypes.memset(0x70000000010, 2, 1)
    traced = in_child(be_traced)
    libc.ptrace(7, traced, None, None)
    os.waitpid(traced, 0)
    libc.munmap(long(0x70000000000), long(12288))
    libc.sbrk(long(0x50000))
    in_child(lose_signal_stack)
    stop_a_kernel_thread()


def stop_a_kernel_thread():
    """That is khugepaged, or on PREEMPT_RT, which has none, a work queue's rescuer."""
    if os.path.exists("/sys/kernel/mm/transparent_hugepage"):
        for setting in "madvise", "never", "always":
            put("/sys/kernel/mm/transparent_hugepage/enabled", setting)
    else:
        load("drivers/md/md-mod")
        libc.syscall(176, b"md_mod", 0)


def files():
    file = os.open("/dev/shm/file", os.O_CREAT | os.O_RDWR | os.O_TRUNC)
    os.write(file, b"hello")
    os.writev(file, [b"abc", b"defg"])
    os.pread(file, 77, 0)
    os.preadv(file, [bytearray(2)] * 3, 0)
    with contextlib.suppress(OSError):
        os.setxattr(file, "user.x", bytes(777))
    os.ftruncate(file, 1 << 20)
    renew_loop_device()
    disk = os.open("/dev/loop0", os.O_RDWR)
    fcntl.ioctl(disk, 0x4c00, file)
    put("/sys/block/loop0/queue/scheduler", "mq-deadline")
    os.posix_fadvise(disk, 0, 0, os.POSIX_FADV_RANDOM)
    os.pread(disk, 4096, 5 * 4096)
    for device in disk, os.open("/dev/ram0", os.O_RDWR):
        os.pwrite(device, bytes(4096), 8192)
        os.fsync(device)
    fcntl.ioctl(disk, 0x4c01)
    os.close(disk)
    renew_loop_device()


def renew_loop_device():
    """It keeps its work queue until it is removed."""
    control = os.open("/dev/loop-control", os.O_RDWR)
    fcntl.ioctl(control, 0x4c81, 0)
    fcntl.ioctl(control, 0x4c80, 0)


def stand_ins_for_loop():
    """In old kernels a loop device has no scheduler, and no work queue."""
    load("fs/configfs/configfs", "drivers/block/null_blk/null_blk", "drivers/md/md-mod")
    put("/sys/block/nullb0/queue/scheduler", "mq-deadline")
    with open("/dev/nullb0", "rb") as disk:
        disk.read(4096)
    for name in b"null_blk", b"md_mod":
        libc.syscall(176, name, 0)


def terminal():
    master, slave = os.openpty()
    again = os.open(os.ttyname(slave), os.O_RDWR | os.O_NOCTTY)
    fcntl.ioctl(master, 0x5414, struct.pack("4H", 33, 111, 0, 0))
    os.write(master, b"typed\n")
    select.select([again], [], [])
    os.read(again, 64)
    for end in again, slave, master:
        os.close(end)


def unusual_transfers():
    one, other = socket.socketpair()
    os.writev(one.fileno(), [bytes(7)] * 3)
    os.readv(other.fileno(), [bytearray(7)] * 3)
    context, buffer = long(), ctypes.create_string_buffer(13)
    libc.syscall(206, 2, ctypes.byref(context))
    for is_write, end in (1, one), (0, other):
        request = struct.pack("16xHhIQQ24x", is_write, 0, end.fileno(), ctypes.addressof(buffer), 13)
        libc.syscall(209, context, long(1), ctypes.byref(ctypes.c_char_p(request)))


def sockets():
    unusual_transfers()
    libc.socket(43210, 1, 0)
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 7003))
        udp.connect(("127.0.0.1", 7003))
        udp.send(bytes(33))
        udp.recv(99)
        libc.connect(udp.fileno(), bytes(16), 16)
    with socket.socket(socket.AF_INET6) as six:
        six.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
        six.connect_ex(("::1", 7009))
    server, client = socket.create_server(("127.0.0.1", 7001), backlog=0), socket.socket()
    client.bind(("127.0.0.2", 7002))
    client.setsockopt(6, socket.TCP_NODELAY, 1)
    client.connect(("127.0.0.1", 7001))
    peer = server.accept()[0]
    for _ in range(3):
        peer.setsockopt(6, socket.TCP_QUICKACK, 0)
        os.write(client.fileno(), bytes(44))
        time.sleep(0.1)
    os.read(peer.fileno(), 44)
    os.read(peer.fileno(), 44)
    os.read(peer.fileno(), 88)
    libc.connect(client.fileno(), bytes(16), 16)
    crowd = [socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK) for _ in range(3)]
    for one in crowd:
        one.connect_ex(("127.0.0.1", 7001))
    return server, crowd


def packets():
    tap, control = open_tap(b"tap7"), socket.socket(type=socket.SOCK_DGRAM)
    mac = bytes([2, 0, 0, 0, 0, 0xaa])
    for request, value in [(0x8922, struct.pack("i", 1280)), (0x8924, b"\1\0" + mac), (0x8914, struct.pack("H", 0x101)),
                           (0x8916, b"\2\0\0\0" + socket.inet_aton("192.0.2.1"))]:
        configure(b"tap7", request, value)
    open("/proc/net/dev").read()

    def inject(destination, **fields):
        os.write(tap, mac + b"\2\0\0\0\0\1\x08\0" + ipv4_packet(destination, **fields))

    put("/proc/sys/net/ipv4/ipfrag_time", "1")
    inject("192.0.2.1", fragment=0x2000)
    inject("192.0.2.1", protocol=253)
    inject("198.51.100.8")
    put("/proc/sys/net/ipv4/conf/tap7/forwarding", "1")
    inject("198.51.100.9")
    inject("192.0.2.7")
    inject("192.0.2.8", fragment=0x4000, size=1400)
    control.sendto(bytes(3000), ("192.0.2.2", 7004))
    time.sleep(1.3)
    os.close(tap)


def setup():
    load("block/mq-deadline", "drivers/block/loop", "drivers/block/brd", "drivers/net/tun")


def run():
    libc.prctl(15, b"events")
    os.nice(3)
    processes()
    files()
    if os.uname().release.startswith("5."):
        stand_ins_for_loop()
    terminal()
    waiting = sockets()
    packets()
    del waiting


globals()[sys.argv[2]]()
