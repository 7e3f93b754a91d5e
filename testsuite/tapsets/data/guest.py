# SPDX-License-Identifier: GPL-2.0-or-later
"""What the workloads of the .events tables share. Each runs as root in a guest: NAME.py MODULES_FOLDER FUNCTION.

Packets go only to the guest's loopback device, or to a tap device that the workload holds.
"""
import contextlib
import ctypes
import fcntl
import os
import socket
import struct
import sys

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
    return child


def mount(source, target, kind, settings=""):
    os.makedirs(target, exist_ok=True)
    if libc.mount(source.encode(), target.encode(), kind.encode(), long(0), settings.encode()):
        raise OSError(ctypes.get_errno(), target)


def configure(device, request, value):
    with socket.socket(type=socket.SOCK_DGRAM) as control:
        fcntl.ioctl(control, request, struct.pack("16s24s", device, value))


def open_tap(name):
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, 0x400454ca, struct.pack("16sH22x", name, 0x1002))
    return tap


def ipv4_packet(destination, protocol=17, fragment=0, size=16):
    header = struct.pack("!BBHHHBBH4s4s", 0x45, 0, 20 + size, 1, fragment, 9, protocol, 0,
                         socket.inet_aton("192.0.2.2"), socket.inet_aton(destination))
    checksum = struct.pack("!H", 0xffff - sum(struct.unpack("!10H", header)) % 0xffff)
    return header[:10] + checksum + header[12:] + bytes(size)
