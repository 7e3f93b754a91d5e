# SPDX-License-Identifier: GPL-2.0-or-later
"""Workloads for the .events tables, run as root in a guest: events.py MODULES_FOLDER FUNCTION.

Packets go only to the guest's loopback device, or to a tap device that this program holds.
"""
import contextlib
import ctypes
import fcntl
import mmap
import os
import select
import signal
import socket
import struct
import sys
import time

libc = ctypes.CDLL(None, use_errno=True)
long = ctypes.c_long


def put(path, text):
    with open(path, "w") as file:
        file.write(text)


def load(*names):
    """Loads those modules that are not built in. A name may have parameters after a space."""
    for name, _, parameters in (name.partition(" ") for name in names):
        for suffix, flags in (".ko", 0), (".ko.xz", 4):
            with contextlib.suppress(FileNotFoundError), open(f"{sys.argv[1]}/kernel/{name}{suffix}") as file:
                if libc.syscall(313, file.fileno(), parameters.encode(), flags) and ctypes.get_errno() != 17:
                    raise OSError(ctypes.get_errno(), name)


def in_child(action):
    child = os.fork()
    if not child:
        with contextlib.suppress(OSError):
            action()
        os._exit(7)
    os.waitpid(child, 0)


def lose_signal_stack():
    libc.sigaltstack(struct.pack("Piq", 0x1000, 0, 0x10000), None)
    os.kill(os.getpid(), signal.SIGUSR1)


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
    libc.mmap(long(0x70000000000), long(12288), 3, 0x32, -1, long(0))
    ctypes.memset(0x70000000010, 1, 1)
    in_child(lambda: os.execv("/no/such", ["such", "word"]))
    ctypes.memset(0x70000000010, 2, 1)
    libc.munmap(long(0x70000000000), long(12288))
    libc.sbrk(long(0x50000))
    in_child(lose_signal_stack)
    for setting in "madvise", "never", "always":
        put("/sys/kernel/mm/transparent_hugepage/enabled", setting)


def files():
    file = os.open("/dev/shm/file", os.O_CREAT | os.O_RDWR | os.O_TRUNC)
    os.write(file, b"hello")
    os.writev(file, [b"abc", b"defg"])
    os.pread(file, 77, 0)
    os.preadv(file, [bytearray(2)] * 3, 0)
    with contextlib.suppress(OSError):
        os.setxattr(file, "user.x", bytes(777))
    os.ftruncate(file, 1 << 20)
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
    control = os.open("/dev/loop-control", os.O_RDWR)
    fcntl.ioctl(control, 0x4c81, 0)
    fcntl.ioctl(control, 0x4c80, 0)


def terminal():
    master, slave = os.openpty()
    again = os.open(os.ttyname(slave), os.O_RDWR | os.O_NOCTTY)
    fcntl.ioctl(master, 0x5414, struct.pack("4H", 33, 111, 0, 0))
    os.write(master, b"typed\n")
    select.select([again], [], [])
    os.read(again, 64)
    for end in again, slave, master:
        os.close(end)


def sockets():
    libc.socket(43210, 1, 0)
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 7003))
        udp.connect(("127.0.0.1", 7003))
        udp.send(bytes(33))
        udp.recv(99)
        libc.connect(udp.fileno(), bytes(16), 16)
    socket.socket(socket.AF_INET6).connect_ex(("::1", 7009))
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
    tap, control = os.open("/dev/net/tun", os.O_RDWR), socket.socket(type=socket.SOCK_DGRAM)
    fcntl.ioctl(tap, 0x400454ca, struct.pack("16sH22x", b"tap7", 0x1002))
    mac = bytes([2, 0, 0, 0, 0, 0xaa])
    for request, value in [(0x8922, struct.pack("i", 1280)), (0x8924, b"\1\0" + mac), (0x8914, struct.pack("H", 0x101)),
                           (0x8916, b"\2\0\0\0" + socket.inet_aton("192.0.2.1"))]:
        fcntl.ioctl(control, request, struct.pack("16s24s", b"tap7", value))
    open("/proc/net/dev").read()

    def inject(destination, protocol=17, fragment=0):
        header = struct.pack("!BBHHHBBH4s4s", 0x45, 0, 36, 1, fragment, 9, protocol, 0, socket.inet_aton("192.0.2.2"),
                             socket.inet_aton(destination))
        checksum = struct.pack("!H", 0xffff - sum(struct.unpack("!10H", header)) % 0xffff)
        os.write(tap, mac + b"\2\0\0\0\0\1\x08\0" + header[:10] + checksum + header[12:] + bytes(16))

    put("/proc/sys/net/ipv4/ipfrag_time", "1")
    inject("192.0.2.1", fragment=0x2000)
    inject("192.0.2.1", protocol=253)
    inject("198.51.100.8")
    put("/proc/sys/net/ipv4/conf/tap7/forwarding", "1")
    inject("198.51.100.9")
    inject("192.0.2.7")
    control.sendto(bytes(3000), ("192.0.2.2", 7004))
    time.sleep(1.3)
    os.close(tap)


def system_setup():
    load("block/mq-deadline", "drivers/block/loop", "drivers/block/brd", "drivers/net/tun")


def system():
    libc.prctl(15, b"events")
    os.nice(3)
    processes()
    files()
    terminal()
    waiting = sockets()
    packets()
    del waiting


def storage_setup():
    load("lib/crc64", "lib/crc64-rocksoft", "crypto/crct10dif_common", "lib/crc-t10dif", "block/t10-pi",
         "drivers/scsi/scsi_common", "drivers/scsi/scsi_mod", "drivers/scsi/sd_mod", "net/sunrpc/sunrpc",
         "fs/nfs_common/grace", "fs/nfs_common/nfs_acl", "fs/lockd/lockd", "net/sunrpc/auth_gss/auth_rpcgss",
         "fs/netfs/netfs", "fs/fscache/fscache", "net/dns_resolver/dns_resolver", "fs/nfs/nfs", "fs/nfs/nfsv3",
         "fs/nfs/nfsv4", "fs/nfsd/nfsd")


def mount(source, target, kind, settings=""):
    os.makedirs(target, exist_ok=True)
    if libc.mount(source.encode(), target.encode(), kind.encode(), long(0), settings.encode()):
        raise OSError(ctypes.get_errno(), target)


def serve(folder):
    """Starts the kernel's NFS 4 server on the loopback address, and tells it what mountd would."""
    mount("none", folder, "tmpfs")
    mount("none", "/proc/fs/nfsd", "nfsd")
    put("/proc/fs/nfsd/versions", "-3 +4\n")
    for limit in "nfsv4gracetime", "nfsv4leasetime":
        put(f"/proc/fs/nfsd/{limit}", "10\n")
    with socket.create_server(("127.0.0.1", 2049)) as listener:
        put("/proc/fs/nfsd/portlist", f"{listener.fileno()}\n")
    put("/proc/fs/nfsd/threads", "2\n")
    until = int(time.time()) + 3600
    put("/proc/net/rpc/auth.unix.ip/channel", f"nfsd 127.0.0.1 {until} local\n")
    put("/proc/net/rpc/nfsd.export/channel", f"local {folder} {until} {0x2402} 65534 65534 0\n")
    put("/proc/net/rpc/nfsd.fh/channel", f"local 1 \\x00000000 {until} {folder}\n")


def storage():
    load("drivers/scsi/scsi_debug")
    while not os.path.exists("/dev/sda"):
        time.sleep(0.1)
    disk = os.open("/dev/sda", os.O_RDWR | os.O_DIRECT)
    os.write(disk, mmap.mmap(-1, 8192))

    serve("/run/exported")
    mount("127.0.0.1:/", "/run/mounted", "nfs4", "vers=4.0,addr=127.0.0.1,clientaddr=127.0.0.1,soft")
    os.mkdir("/run/mounted/folder")
    os.chdir("/run/mounted/folder")
    os.access("missing", os.F_OK)
    os.mknod("node")
    file = os.open("file", os.O_CREAT | os.O_RDWR)
    os.write(file, bytes(5000))
    libc.sync_file_range(file, long(0), long(0), 2)
    os.fsync(file)
    os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
    os.lseek(file, 3, os.SEEK_SET)
    os.read(file, 77)
    fcntl.lockf(file, fcntl.LOCK_EX, 10, 2)
    fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
    mmap.mmap(file, 4096).close()
    os.close(file)
    os.close(os.open("file", os.O_RDONLY))
    os.rename("file", "moved")
    os.unlink("moved")
    os.chdir("/")
    libc.umount(b"/run/mounted")
    put("/proc/fs/nfsd/threads", "0\n")


globals()[sys.argv[2]]()
