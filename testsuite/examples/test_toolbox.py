# SPDX-License-Identifier: GPL-2.0-or-later
"""Each tool against a workload whose counts are in data/chores.c, or against the kernel's own counters."""
import re

from harness.toolbox import LEAVE_EXT4, LEAVE_LOOP, SETUP_EXT4, SETUP_LOOP, columns, events, make_ext4
from harness.tools import options

SERVER = "127.0.0.1:7200"
CGROUP = "/sys/fs/cgroup/limited"
LIMITED = f"echo +memory >/sys/fs/cgroup/cgroup.subtree_control && mkdir {CGROUP} && echo 12M >{CGROUP}/memory.max"
slow = options(slow=True, in_matrix=True)


def limited(command):
    return f"(echo 0 >{CGROUP}/cgroup.procs; {command}) 2>/dev/null; true"


@options(sample=True)
def test_execsnoop(t):
    rows, _ = yield from events(t, "execsnoop", "processes", settings=["failed=1"])
    assert columns(rows, "error", "command") == [
        ("-", "./chores processes"), ("ENOENT", "/no/such/program"), ("-", "sh -c exit 3 two words line\nbreak")], rows
    assert rows[2]["ppid"] == rows[0]["pid"] and rows[2]["comm"] == "sh"


@slow
def test_exitsnoop(t):
    rows, said = yield from events(t, "exitsnoop", "processes")
    assert columns(rows, "comm", "status", "signal") == [("sh", 3, "-"), ("chores", 143, "TERM"), ("chores", 0, "-")], \
        rows
    assert f"child {rows[1]['pid']}\n" in said and 100 <= rows[1]["age_ms"] < rows[2]["age_ms"]


@slow
def test_killsnoop(t):
    rows, said = yield from events(t, "killsnoop", "processes")
    child = int(re.search(r"child (\d+)", said)[1])
    assert columns(rows, "to", "signal", "error") == \
        [(child, "0", "-"), (child, "TERM", "-"), (child, "USR1", "ESRCH")], rows


@options(slow=True, in_matrix=True, x86_only=True)
def test_threadsnoop(t):
    rows, _ = yield from events(t, "threadsnoop", "processes")
    assert columns(rows, "function") == ["worker"] * 3 and len({row["tid"] for row in rows}) == 3, rows


@slow
def test_capable(t):
    rows, _ = yield from events(t, "capable", "processes", settings=["unique=1"])
    assert {(0, "yes", "CAP_SYS_NICE"), (0, "yes", "CAP_SETUID"), (1234, "no", "CAP_SYS_CHROOT")} <= \
        set(columns(rows, "uid", "granted", "capability")), rows


@options(slow=True, in_matrix=True, stock_only=True)
def test_oomkill(t):
    """The kernel logs a stack for the kill, which the harness would take for harm."""
    rows, said = yield from events(t, "oomkill", limited("exec ./chores touch 20000"), before=LIMITED,
                                   after=f"grep oom_kill {CGROUP}/memory.events >&2; "
                                         f"rmdir {CGROUP}; dmesg -c >/dev/null")
    assert columns(rows, "comm", "by_comm", "reason") == [("chores", "chores", "Memory cgroup out of memory")], rows
    assert "oom_kill 1\n" in said and 9000 < rows[0]["rss_kb"] < 15000, (rows, said)


@options(sample=True)
def test_opensnoop(t):
    rows, _ = yield from events(t, "opensnoop", "files")
    assert [row[1:] for row in columns(rows, "fd", "error", "mode", "path")[-3:]] == [
        ("-", "rw", "/dev/shm/chore"), ("ENOENT", "r", "/dev/shm/absent"),
        ("ENOENT", "w", "/dev/shm/" + "/" * 2000 + "far")], rows
    assert rows[-3]["fd"] > 2 and rows[-1]["fd"] == -1


@slow
def test_statsnoop(t):
    rows, _ = yield from events(t, "statsnoop", "files")
    assert columns(rows, "error", "path")[-2:] == [("-", "/dev/shm/chore"), ("ENOENT", "/dev/shm/absent")], rows


@slow
def test_mountsnoop(t):
    rows, said = yield from events(t, "mountsnoop", "files", after="readlink /proc/self/ns/mnt >&2")
    assert columns(rows, "error") == ["-", "-", "EINVAL"] and f"mnt:[{rows[0]['namespace']}]" in said, rows
    assert rows[0]["call"] == 'mount("chores", "/dev/shm/place", "tmpfs", MS_NOEXEC, "size=1m")', rows


@slow
def test_syncsnoop(t):
    rows, _ = yield from events(t, "syncsnoop", "files")
    assert columns(rows, "call", "error", "file") == [("fsync", "-", "/dev/shm/chore")], rows


def test_filetop(t):
    rows, _ = yield from events(t, "filetop", "files")
    assert columns(rows, "comm", "reads", "writes", "read_bytes", "written_bytes", "file")[0] == \
        ("chores", 3, 5, 3000, 5000, "/dev/shm/chore"), rows


@slow
def test_fileslower(t):
    rows, _ = yield from events(t, "fileslower", "files", settings=["min_us=0"])
    assert columns(rows, "op", "bytes", file="/dev/shm/chore") == [("write", 1000)] * 5 + [("read", 1000)] * 3, rows


@slow
def test_filelife(t):
    rows, _ = yield from events(t, "filelife", "files")
    assert columns(rows, "comm", "file") == [("chores", "/dev/shm/chore")] and 50 <= rows[0]["age_ms"] < 5000, rows


@options(slow=True, in_matrix=True, stock_only=True)
def test_cachestat(t):
    make_ext4(t)
    rows, _ = yield from events(t, "cachestat", "cache /tmp/ext4", before=SETUP_EXT4 + " && ./chores calls 1",
                                after=LEAVE_EXT4)
    (hits, misses, dirtied), = columns(rows, "hits", "misses", "dirtied")
    # The program's own code is read too, partly ahead of need, and the file system changes a few blocks of its own.
    assert 512 <= hits + misses < 560 and 256 <= misses < 290 and 256 <= dirtied < 280, rows


@slow
def test_dcstat(t):
    rows, _ = yield from events(t, "dcstat", "files")
    (hits, misses), = columns(rows, "hits", "misses")
    assert 1000 <= hits < 1200 and 3 <= misses < 40, rows


@options(slow=True, in_matrix=True, stock_only=True)
def test_writeback(t):
    make_ext4(t)
    rows, _ = yield from events(t, "writeback", "cache /tmp/ext4", before=SETUP_EXT4, after=LEAVE_EXT4)
    assert 256 <= sum(columns(rows, "pages", comm="chores", reason="sync")) < 270 and \
        rows[0]["device"].startswith("7:"), rows


@options(stock_only=True, sample=True)
def test_biosnoop(t):
    rows, _ = yield from events(t, "biosnoop", "disk /dev/loop6", before=SETUP_LOOP, after=LEAVE_LOOP)
    assert columns(rows, "op", "sector", "bytes", "failed", comm="chores", disk="loop6") == \
        [("write", 128 * i, 8192, 0) for i in range(9)] + [("read", 128 * i, 4096, 0) for i in range(4)], rows


@options(slow=True, in_matrix=True, stock_only=True)
def test_biotop(t):
    rows, _ = yield from events(t, "biotop", "disk /dev/loop6", before=SETUP_LOOP, after=LEAVE_LOOP)
    assert columns(rows, "comm", "op", "requests", "bytes") == \
        [("chores", "write", 9, 73728), ("chores", "read", 4, 16384)], rows


@options(slow=True, in_matrix=True, stock_only=True)
def test_bitesize(t):
    rows, _ = yield from events(t, "bitesize", "disk /dev/loop6", before=SETUP_LOOP, after=LEAVE_LOOP)
    assert columns(rows, "of", "from", "to", "count") == [("chores", 4096, 8191, 4), ("chores", 8192, 16383, 9)], rows


@slow
def test_tcpconnect(t):
    rows, _ = yield from events(t, "tcpconnect", "network")
    assert columns(rows, "remote", comm="chores") == [SERVER] * 3 + ["[::1]:9"], rows


@slow
def test_tcpaccept(t):
    rows, _ = yield from events(t, "tcpaccept", "network")
    assert columns(rows, "local", comm="chores") == [SERVER] * 3 and len(set(columns(rows, "remote"))) == 3, rows


@options(sample=True)
def test_tcplife(t):
    rows, _ = yield from events(t, "tcplife", "network")
    assert columns(rows, "comm", "sent", "received", remote=SERVER) == [("chores", 3000, 100)] * 3, rows
    assert columns(rows, "comm", "sent", "received", local=SERVER) == [("chores", 100, 3000)] * 3, rows
    assert len(rows) == 6 and min(columns(rows, "ms")) >= 30, rows


@slow
def test_tcpstates(t):
    rows, _ = yield from events(t, "tcpstates", "network")
    assert columns(rows, "new", remote=SERVER)[:3] == ["TCP_SYN_SENT", "TCP_ESTABLISHED", "TCP_FIN_WAIT1"], rows
    assert columns(rows, "new", remote="[::1]:9") == ["TCP_SYN_SENT", "TCP_CLOSE"], rows
    assert min(columns(rows, "us", old="TCP_ESTABLISHED")) >= 30000, rows


@slow
def test_tcpretrans(t):
    count = "awk '/^Tcp: [0-9]/ { print $13 }' /proc/net/snmp >&2"
    rows, said = yield from events(t, "tcpretrans", "losses", before=count, after=count)
    before, after = map(int, said.split())
    assert columns(rows, "comm", "remote", "state") == [("chores", SERVER, "TCP_SYN_SENT")] * (after - before) and \
        rows, rows


@slow
def test_tcpdrop(t):
    rows, _ = yield from events(t, "tcpdrop", None, before="((sleep 2; ./chores network) &)")
    reason = "NO_SOCKET" if t.series() >= (5, 17) else "?"
    assert columns(rows, "reason", "function", destination="[::1]:9") == [(reason, "tcp_v6_rcv")], rows


@slow
def test_tcptop(t):
    rows, _ = yield from events(t, "tcptop", "network")
    assert columns(rows, "sent", "received", remote=SERVER) == [(3000, 100)] * 3, rows
    assert columns(rows, "sent", "received", local=SERVER) == [(100, 3000)] * 3, rows


@options(slow=True, in_matrix=True, stock_only=True, x86_only=True)
def test_tcprtt(t):
    """Each way takes 20 ms."""
    rows, _ = yield from events(t, "tcprtt", "network", settings=["by_remote=1"],
                                before="modprobe sch_netem && tc qdisc add dev lo root netem delay 20ms",
                                after="tc qdisc del dev lo root")
    (median,) = columns(rows, "p50", of="127.0.0.1")
    assert 39000 <= median < 80000, rows


@options(slow=True, in_matrix=True, x86_only=True)
def test_gethostlatency(t):
    rows, _ = yield from events(t, "gethostlatency", "names")
    assert columns(rows, "comm", "found", "host") == [("chores", "yes", "127.0.0.7"), ("chores", "no", "no number")], \
        rows


def test_runqslower(t):
    rows, _ = yield from events(t, "runqslower", "crowd", settings=["min_us=1000", "comm=chores"])
    assert 300000 < sum(columns(rows, "us", comm="chores", taker_comm="neighbour")) < 900000, rows


@slow
def test_runqlen(t):
    rows, _ = yield from events(t, "runqlen", "crowd")
    assert max(columns(rows, "samples", "waiting", cpu=0))[1] == 2, rows


@slow
def test_cpudist(t):
    rows, _ = yield from events(t, "cpudist", "naps", settings=["off=1"])
    assert sum(row["count"] for row in rows if row.get("from", 0) >= 1024) >= 10, rows
    assert 128000 <= columns(rows, "sum")[0] and 60000 <= columns(rows, "max")[0], rows


@slow
def test_hardirqs(t):
    """Each request to the host's files ends in an interrupt."""
    count = "awk '/requests/ { for (i = 2; $i ~ /^[0-9]+$/; i++) all += $i } END { print all }' /proc/interrupts >&2"
    (t.folder / "work").write_text(f"""sleep 2; {count}; for i in $(seq 99); do echo >>file; done; {count}
        kill -INT $(grep -lsx staprun /proc/[0-9]*/comm | cut -d/ -f3)""")
    rows, said = yield from events(t, "hardirqs", None, settings=["duration=99"], after=f"wait; {count}",
                                   before=f"{count}; {{ sh work & }}")
    first, before, after, last = map(int, said.split())
    seen = sum(row["count"] for row in rows if "requests" in row["name"])
    assert 99 <= after - before <= seen <= last - first, (rows, said)


@slow
def test_softirqs(t):
    count = "awk '/NET_RX/ { for (i = 2; i <= NF; i++) all += $i; print all }' /proc/softirqs >&2"
    rows, said = yield from events(t, "softirqs", "network", before=count, after=count)
    before, after = map(int, said.split())
    (seen,) = columns(rows, "count", name="NET_RX")
    assert 12 <= seen <= after - before < seen + 8, (rows, said)


@slow
def test_offwaketime(t):
    rows, _ = yield from events(t, "offwaketime", "lock")
    sleeps = [row for row in rows if row["comm"] == "waiter" and "wait_for_lock" in row["stack"]]
    assert sum(row["count"] for row in sleeps) == 3 and sum(row["total_us"] for row in sleeps) > 300000, rows
    assert all(row["waker"] == "chores" and re.search("hold_lock.*futex_wake", row["waker_stack"]) for row in sleeps), \
        rows


@slow
def test_pagefaults(t):
    rows, _ = yield from events(t, "pagefaults", "touch 777")
    assert (rows[0]["faults"], rows[0]["major"]) == (777, 0) and rows[0]["stack"].endswith("main;touch_pages"), rows


@options(slow=True, in_matrix=True, stock_only=True)
def test_drsnoop(t):
    make_ext4(t)
    rows, said = yield from events(t, "drsnoop", limited("dd if=/dev/zero of=/tmp/ext4/big bs=1M count=20 conv=fsync"),
                                   before=f"{LIMITED} && {SETUP_EXT4}",
                                   after=f"grep 'pgsteal ' {CGROUP}/memory.stat >&2; {LEAVE_EXT4}; rmdir {CGROUP}")
    freed = sum(columns(rows, "pages", comm="dd", limit="cgroup"))
    assert 2000 <= freed and int(said.split()[-1]) <= freed + 128, (freed, said)


@slow
def test_compactsnoop(t):
    rows, _ = yield from events(t, "compactsnoop", "(echo 1 >/proc/sys/vm/compact_memory)")
    assert rows and set(columns(rows, "mode", "outcome")) == {("sync", "complete")}, rows


@slow
def test_slabratetop(t):
    rows, _ = yield from events(t, "slabratetop", "pipes", settings=["rows=99"])
    assert 600 <= columns(rows, "allocations", cache="filp")[0] < 620, rows


@slow
def test_kernel_leaks(t):
    rows, _ = yield from events(t, "kernel-leaks", "pipes")
    assert {row["blocks"] for row in rows if row["from"].startswith("alloc_pipe_info")} == {100}, rows


@options(slow=True, in_matrix=True, x86_only=True)
def test_leaks(t):
    rows, _ = yield from events(t, "memleak", "leak", "-c", t.folder / "chores", sample=False)
    assert columns(rows, "bytes") == [1000000, 7 * 4096, 3 * 4096, 8192, 1004, 1003, 1002, 1001], rows
    assert all("leak+" in row["stack"] for row in rows), rows


def test_funccount(t):
    rows, _ = yield from events(t, "funccount", "files", "shmem_*")
    assert columns(rows, "count", function="shmem_write_begin") == [6], rows


@slow
def test_funcslower(t):
    rows, _ = yield from events(t, "funcslower", "naps", "hrtimer_nanosleep", settings=["min_us=55000"])
    assert columns(rows, "comm", "result", "function")[-2:] == [("chores", 0, "hrtimer_nanosleep")] * 2 and \
        len(rows) < 5, rows


@slow
def test_stackcount(t):
    rows, _ = yield from events(t, "stackcount", "naps", "hrtimer_nanosleep")
    assert sum(columns(rows, "count")) == 10 and len(rows) <= 2, rows  # the compiler may make two calls of the one
    assert all(re.search("main;naps;usleep;.*hrtimer_nanosleep$", row["stack"]) for row in rows), rows


@slow
def test_user_locks(t):
    rows, said = yield from events(t, "user-locks", "lock")
    row = rows[0]
    assert (row["comm"], row["holder"], row["waits"]) == ("waiter", "chores", 3) and f"lock {row['lock']}\n" in said, \
        rows
    assert row["total_us"] > 300000 and "wait_for_lock" in row["stack"] and "hold_lock" in row["holder_stack"], rows


# A call, its error, and the function whose source returns that first. An inlined one shows as its caller.
ORIGINS = [
    ("mkdir", "EEXIST", "filename_create|lookup_one_qstr_excl"),  # fs/namei.c: the name's dentry is positive
    ("rmdir", "ENOTEMPTY", "shmem_rmdir"),  # mm/shmem.c: !simple_empty()
    ("read", "EAGAIN", "(anon_)?pipe_read"),  # fs/pipe.c: it is empty, and O_NONBLOCK
    ("lseek", "ESPIPE", "vfs_llseek|ksys_lseek|__x64_sys_lseek"),  # fs/read_write.c: no FMODE_LSEEK
    ("bind", "EADDRINUSE", "inet_csk_get_port|__inet_bind"),  # net/ipv4/inet_connection_sock.c: a conflict
    ("bind", "EADDRNOTAVAIL", "__inet_bind"),  # net/ipv4/af_inet.c: the address is not local
    ("connect", "ENETUNREACH", "fib_table_lookup|ip_route_output_key_hash_rcu|__fib_lookup"),  # net/ipv4/route.c
    ("socket", "EPROTONOSUPPORT", "inet_create"),  # net/ipv4/af_inet.c: no such protocol for the type
    ("mount", "EINVAL", "shmem_parse_one"),  # mm/shmem.c: bad_value
    ("dup", "EMFILE", "alloc_fd"),  # fs/file.c: fd >= end
    ("chdir", "EACCES", "generic_permission"),  # fs/namei.c: neither the mode nor a capability allows it
    ("kill", "EPERM", "cap_capable"),  # kernel/signal.c: kill_ok_by_cred() asks for CAP_KILL
]


def chains(rows):
    found = []
    for row in rows:
        if not row["function"].startswith(" "):
            found.append((row["function"], row["error"], []))
        found[-1][2].append(row["function"].strip())
    return found


@options(x86_only=True, since=(5, 18), timeout=300)
def test_why_error(t):
    rows, _ = yield from events(t, "why-error", "failures", "{" + ",".join({call for call, _, _ in ORIGINS}) + "}",
                                settings=["comm=failing"], sample=False)
    found = chains(rows)
    assert len(found) == len(ORIGINS), found
    for (call, error, origin), (_, seen_error, chain) in zip(ORIGINS, found):
        assert seen_error == error and re.fullmatch(rf"({origin})(\..*)?", chain[-1]), (call, error, seen_error, chain)
        assert f"__x64_sys_{call}" in chain or f"__do_sys_{call}" in chain, chain


@options(slow=True, in_matrix=True, x86_only=True, since=(5, 18))
def test_why_error_of_a_function(t):
    rows, _ = yield from events(t, "why-error", "failures", "vfs_rmdir", "ENOTEMPTY")
    assert chains(rows) == [("vfs_rmdir", "ENOTEMPTY", ["vfs_rmdir", "shmem_rmdir"])], rows
