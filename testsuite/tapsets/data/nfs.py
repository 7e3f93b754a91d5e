# SPDX-License-Identifier: GPL-2.0-or-later
"""The workload of nfs.events: the kernel's client and server, in versions 3 and 4."""
import fcntl
import mmap
import os
import signal
import socket
import socketserver
import struct
import sys
import threading
import time

from guest import libc, load, long, mount, put

MOUNTD_PORT = 7005


class Daemons(socketserver.StreamRequestHandler):
    """Stands in for rpcbind and mountd: every registration succeeds, and every path is the export's root."""

    def handle(self):
        while mark := self.rfile.read(4):
            call = self.rfile.read(struct.unpack("!I", mark)[0] & 0xffffff)
            xid, _, _, program, _, procedure = struct.unpack_from("!6I", call)
            reply = struct.pack("!6I", xid, 1, 0, 0, 0, 0)
            if program == 100000 and procedure:
                reply += struct.pack("!I", 1)
            elif procedure == 1:
                reply += struct.pack("!2I8s2I", 0, 8, b"\1\0\1\0", 1, 1)
            self.wfile.write(struct.pack("!I", 1 << 31 | len(reply)) + reply)


def setup():
    load("net/sunrpc/sunrpc", "fs/nfs_common/grace", "fs/nfs_common/nfs_acl", "fs/lockd/lockd",
         "net/sunrpc/auth_gss/auth_rpcgss", "fs/netfs/netfs", "fs/fscache/fscache", "net/dns_resolver/dns_resolver",
         "fs/nfs/nfs", "fs/nfs/nfsv2", "fs/nfs/nfsv3", "fs/nfs/nfsv4", "fs/nfsd/nfsd")


def serve(folder):
    """Starts the kernel's NFS server on the loopback address, and tells it what mountd would."""
    for port in 111, MOUNTD_PORT:
        daemon = socketserver.ThreadingTCPServer(("127.0.0.1", port), Daemons)
        daemon.daemon_threads = True
        threading.Thread(target=daemon.serve_forever, daemon=True).start()
    mount("none", folder, "tmpfs")
    mount("none", "/proc/fs/nfsd", "nfsd")
    put("/proc/fs/nfsd/versions", "+3 +4\n")
    for limit in "nfsv4gracetime", "nfsv4leasetime":
        put(f"/proc/fs/nfsd/{limit}", "10\n")
    with socket.create_server(("127.0.0.1", 2049)) as listener:
        put("/proc/fs/nfsd/portlist", f"{listener.fileno()}\n")
    put("/proc/fs/nfsd/threads", "2\n")
    until = int(time.time()) + 3600
    put("/proc/net/rpc/auth.unix.ip/channel", f"nfsd 127.0.0.1 {until} local\n")
    put("/proc/net/rpc/nfsd.export/channel", f"local {folder} {until} {0x2402} 65534 65534 0\n")
    put("/proc/net/rpc/nfsd.fh/channel", f"local 1 \\x00000000 {until} {folder}\n")


def use_files():
    os.access("missing", os.F_OK)
    os.mknod("node")
    os.unlink("node")
    file = os.open("file", os.O_CREAT | os.O_RDWR)
    os.write(file, bytes(5000))
    libc.sync_file_range(file, long(0), long(0), 2)
    os.fsync(file)
    os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
    os.lseek(file, 3, os.SEEK_SET)
    os.read(file, 77)
    os.sendfile(os.pipe()[1], file, 9, 55)
    fcntl.lockf(file, fcntl.LOCK_EX, 10, 2)
    os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
    with mmap.mmap(file, 4096) as mapped:
        mapped.madvise(mmap.MADV_RANDOM)
        mapped[0] = 1
    fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
    os.close(file)
    os.close(os.open("file", os.O_RDONLY))
    os.rename("file", "moved")
    os.unlink("moved")


def evict_uncommitted_pages():
    file = os.open("large", os.O_CREAT | os.O_RDWR)
    os.write(file, bytes(1 << 21))
    libc.sync_file_range(file, long(0), long(0), 6)
    for _ in range(10):
        os.pwrite(file, bytes(1 << 18), 0)
        libc.sync_file_range(file, long(0), long(0), 6)
        os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
    os.close(file)


def be_told_to_wait():
    """The server cannot open a file while a local process has a lease on it."""
    signal.signal(signal.SIGIO, signal.SIG_IGN)
    put("/run/exported/leased", "text")
    holder = os.open("/run/exported/leased", os.O_RDONLY)
    fcntl.fcntl(holder, fcntl.F_SETLEASE, fcntl.F_WRLCK)
    file = os.open("../leased", os.O_RDONLY)
    threading.Timer(3, os.close, [holder]).start()
    os.read(file, 4)
    os.close(file)


def run():
    serve("/run/exported")
    for version, settings in (4, "vers=4.0,clientaddr=127.0.0.1"), \
            (3, f"vers=3,port=2049,mountport={MOUNTD_PORT},mountproto=tcp,nolock"):
        mount("127.0.0.1:/", "/run/mounted", "nfs", settings + ",proto=tcp,addr=127.0.0.1,soft")
        os.makedirs(f"/run/mounted/{version}/folder")
        os.chdir(f"/run/mounted/{version}/folder")
        use_files()
        evict_uncommitted_pages()
        if version == 3:
            os.chdir("..")
            be_told_to_wait()
        os.chdir("/")
        libc.umount(b"/run/mounted")
    with socket.create_connection(("127.0.0.1", 2049)) as cut_short:
        cut_short.sendall(struct.pack("!3I", 1 << 31 | 8, 77, 0))
        time.sleep(0.5)
    put("/proc/fs/nfsd/threads", "0\n")


globals()[sys.argv[2]]()
