# SPDX-License-Identifier: GPL-2.0-or-later
"""The workload of devices.events: emulated disks and bridges, and the kernel when it is short of something."""
import contextlib
import fcntl
import mmap
import os
import socket
import struct
import subprocess
import sys
import threading
import time

from guest import configure, ipv4_packet, libc, load, mount, open_tap, put

SCSI = "/sys/bus/pseudo/drivers/scsi_debug"


def setup():
    load("lib/crc64", "lib/crc64-rocksoft", "crypto/crct10dif_common", "lib/crc-t10dif", "block/t10-pi",
         "drivers/scsi/scsi_common", "drivers/scsi/scsi_mod", "drivers/scsi/sd_mod", "fs/configfs/configfs",
         "fs/fat/fat", "fs/fat/vfat", "fs/nls/nls_cp437", "fs/nls/nls_ascii", "drivers/net/tun", "net/llc/llc",
         "net/802/stp", "net/bridge/bridge", "net/bridge/br_netfilter")


def scsi():
    load("drivers/scsi/scsi_debug")
    while not os.path.exists("/dev/sda"):
        time.sleep(0.1)
    disk = os.open("/dev/sda", os.O_RDWR | os.O_DIRECT)
    os.write(disk, mmap.mmap(-1, 8192))
    # The host is busy for one command in three, and then gives up on one.
    put(f"{SCSI}/delay", "-1")
    for fault in 0x8000, 0x10000:
        put(f"{SCSI}/opts", str(fault))
        put(f"{SCSI}/every_nth", "3")
        for _ in range(4):
            os.write(disk, mmap.mmap(-1, 4096))
    put(f"{SCSI}/every_nth", "0")
    os.close(disk)
    put(f"{SCSI}/ptype", "5")
    put(f"{SCSI}/add_host", "1")


def shallow_queue():
    load("drivers/block/null_blk/null_blk home_node=0 hw_queue_depth=2 irqmode=2 "
         "completion_nsec=20000000 max_sectors=8")
    disk = os.open("/dev/nullb0", os.O_RDWR | os.O_DIRECT)
    os.write(disk, mmap.mmap(-1, 1 << 17))
    os.close(disk)


def write_together(first, second):
    def write(file):
        for _ in range(5):
            os.write(file, bytes(600))

    other = threading.Thread(target=write, args=[first])
    other.start()
    write(second)
    other.join()


def fat():
    with open("/dev/sda", "wb") as disk:
        sizes = struct.pack("<HBHBHHBH", 512, 8, 1, 1, 64, 8192, 0xf8, 4)
        disk.write((b"\xeb\x3c\x90" + bytes(8) + sizes).ljust(510, b"\0") + b"\x55\xaa\xf8\xff\xff" + bytes(8192))
    mount("/dev/sda", "/run/fat", "vfat")
    file = os.open("/run/fat/file", os.O_CREAT | os.O_RDWR)
    os.write(file, bytes(5000))
    os.fsync(file)
    os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
    os.lseek(file, 3, os.SEEK_SET)
    os.read(file, 77)
    out, into = os.pipe()
    os.splice(file, into, 55)
    os.splice(out, file, 55)
    with mmap.mmap(file, 4096) as mapped:
        mapped[0] = 1
    os.close(file)
    slow = [os.open("/run/fat/slow", os.O_CREAT | os.O_RDWR | os.O_SYNC) for _ in range(2)]
    with setting(f"{SCSI}/delay", "2"):  # one thread sleeps with the lock while the other comes
        write_together(slow[0], slow[0])
        write_together(*slow)
    for file in slow:
        os.close(file)
    libc.umount(b"/run/fat")


def ext4():
    subprocess.run(["/sbin/mkfs.ext4", "-qF", "/dev/sda"], check=True, stdout=subprocess.DEVNULL)
    mount("/dev/sda", "/run/ext4", "ext4")
    put("/run/ext4/file", "x" * 5000)
    file = os.open("/run/ext4/file", os.O_RDWR)
    os.fsync(file)
    os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
    os.read(file, 1)
    os.close(file)
    libc.umount(b"/run/ext4")


def bridge():
    mac, other = bytes([2, 0, 0, 0, 0, 0xbb]), bytes([2, 0, 0, 0, 0, 1])
    control, taps = socket.socket(type=socket.SOCK_DGRAM), {name: open_tap(name) for name in (b"tap1", b"tap2")}
    fcntl.ioctl(control, 0x89a0, b"br7\0")
    configure(b"br7", 0x8924, b"\1\0" + mac)
    put("/proc/sys/net/ipv6/conf/all/forwarding", "1")
    put("/proc/sys/net/ipv4/conf/br7/forwarding", "1")
    for name in taps:
        configure(b"br7", 0x89a2, struct.pack("i", socket.if_nametoindex(name)))
    for name in *taps, b"br7":
        configure(name, 0x8914, struct.pack("H", 1))
    configure(b"br7", 0x8916, b"\2\0\0\0" + socket.inet_aton("192.0.2.1"))
    six = [socket.inet_pton(socket.AF_INET6, f"2001:db8::{host}") for host in (1, 2, 7)]
    fcntl.ioctl(socket.socket(socket.AF_INET6), 0x8916, struct.pack("16sIi", six[0], 64, socket.if_nametoindex("br7")))
    time.sleep(2)
    asking = struct.pack("!HHBBH6s4s6x4s", 1, 0x800, 6, 4, 1, other, socket.inet_aton("192.0.2.2"),
                         socket.inet_aton("192.0.2.1"))
    os.write(taps[b"tap1"], b"\xff" * 6 + other + b"\x08\6" + asking)
    os.write(taps[b"tap1"], mac + other + b"\x08\0" + ipv4_packet("192.0.2.7"))
    datagram = struct.pack("!IHBB16s16s4H", 6 << 28, 8, 17, 9, *six[1:], 5, 6, 8, 0)
    os.write(taps[b"tap1"], mac + other + b"\x86\xdd" + datagram)
    os.write(taps[b"tap1"], b"\xff" * 6 + other + b"\x88\xb5" + bytes(46))
    control.sendto(b"four", ("127.0.0.1", 7006))
    socket.socket(socket.AF_INET6, socket.SOCK_DGRAM).sendto(b"six", ("::1", 7006))
    configure(b"br7", 0x8914, bytes(2))
    fcntl.ioctl(control, 0x89a1, b"br7\0")


@contextlib.contextmanager
def setting(path, value):
    with open(path) as file:
        before = file.read()
    put(path, value)
    yield
    put(path, before)


def shortages():
    # The fragments of the echo's reply are all queued before any is taken.
    with setting("/sys/class/net/lo/mtu", "1500"), setting("/proc/sys/net/core/netdev_max_backlog", "0"):
        socket.socket(type=socket.SOCK_RAW, proto=1).sendto(b"\x08\0\xf7\xff" + bytes(9000), ("127.0.0.1", 0))
    with setting("/proc/sys/net/ipv4/tcp_mem", "1 1 100000"), socket.create_server(("127.0.0.1", 7007)) as server:
        with socket.create_connection(("127.0.0.1", 7007)) as client, server.accept()[0]:
            client.setsockopt(socket.SOL_SOCKET, 32, 8 << 20)
            client.send(bytes(8 << 20), socket.MSG_DONTWAIT)


def run():
    libc.prctl(15, b"devices")
    scsi()
    shallow_queue()
    fat()
    ext4()
    load("drivers/char/ttyprintk")
    libc.syscall(176, b"ttyprintk", 0)
    bridge()
    shortages()
    subprocess.run(["staprun", "flusher.ko"], check=True)


globals()[sys.argv[2]]()
