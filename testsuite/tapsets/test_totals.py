# SPDX-License-Identifier: GPL-2.0-or-later
"""The sizes and counts that aliases give, added up, against the kernel's own counters."""
import re

from harness.toolbox import LEAVE_LOOP, SETUP_LOOP, chores
from harness.tools import expect, options, quote

SUM = 'global sums probe end { foreach (name in sums) printdln(" ", "alias", name, @sum(sums[name])) }\n'


def totals(text):
    return {name: int(value) for name, value in re.findall(r"^alias (\S+) (-?\d+)$", text, re.M)}


@options(stock_only=True, x86_only=True, since=(5, 18), each_kernel=True)
def test_large_folios(t):
    """XFS reads ahead into folios of many pages."""
    module = t.module("-e", SUM + """global device
        @define add(name) %( if (dev == device && ino > 130) { sums[@name] <<< size; sums["large"] <<< size > 1 } %)
        probe vfs.add_to_page_cache { @add("asked") }
        probe vfs.add_to_page_cache.return { if (!error) @add("added") }
        probe vfs.remove_from_page_cache { @add("removed") }""")
    (t.folder / "data").write_bytes(b"x" * (8 << 20))
    (t.folder / "prototype").write_text("/dev/null\n0 0\nd--755 0 0\ndata ---644 0 0 data\n$\n")
    expect(t.run("sh", "-c", "truncate -s 320M xfs.img && /sbin/mkfs.xfs -q -p prototype xfs.img"))
    read = "dd if=/tmp/xfs/data of=/dev/null bs=64k status=none; dd if=/tmp/xfs/data iflag=nocache count=0 status=none"
    result = yield f"""mkdir /tmp/xfs && modprobe -a loop xfs && mount -o loop,ro,norecovery xfs.img /tmp/xfs &&
        staprun {quote(module)} device=$(stat -c '%Hd<<20|%Ld' /tmp/xfs | xargs -I. sh -c 'echo $((.))') \
            -c '{read}' && umount /tmp/xfs"""
    sums = totals(expect(result).stdout)
    assert sums.pop("large") > 0 and sums == {"asked": 2048, "added": 2048, "removed": 2048}, sums


@options(stock_only=True, slow=True, in_matrix=True)
def test_network_and_disks(t):
    chores(t)
    module = t.module("-e", SUM + """
        probe tcpmib.{ActiveOpens,PassiveOpens,AttemptFails,EstabResets,InSegs,OutSegs,RetransSegs,OutRsts},
              ipmib.{InReceives,OutRequests} { sums[pn()] <<< op }
        probe netdev.{transmit,hard_transmit,receive} {
            if (dev_name == "lo") { sums[pn()] <<< 1; sums[pn() . ".bytes"] <<< length } }
        probe ioblock.request, ioblock_trace.request { if (devname == "loop6") sums[pn()] <<< size }
        probe ioblock.end { if (devname == "loop6") sums[pn()] <<< bytes_done }
        probe ioscheduler_trace.elv_completed_request { if (disk_major == 7 && disk_minor == 6) sums["requests"] <<< 1 }
        probe tcp.{sendmsg,recvmsg}.return, socket.sendmsg.return { if (target_set_pid(pid())) sums[pn()] <<< size }""")
    counters = "cat /proc/net/snmp; echo lo $(cd /sys/class/net/lo/statistics; cat tx_packets tx_bytes); " \
        "echo disk $(cat /sys/block/loop6/stat); echo ="
    result = yield f"""{SETUP_LOOP}; {counters}
        staprun {quote(module)} -c './chores many_connections 40; ./chores disk /dev/loop6'; {counters}; {LEAVE_LOOP}"""

    def read(text):
        found = {}
        for group, names, values in re.findall(r"^(Ip|Tcp): (.*)\n\1: (.*)", text, re.M):
            found.update({f"{group.lower()}mib.{name}": int(value) for name,
                          value in zip(names.split(), values.split())})
        found["packets"], found["bytes"] = map(int, re.search(r"^lo (\d+) (\d+)", text, re.M).groups())
        disk = list(map(int, re.search(r"^disk (.*)", text, re.M)[1].split()))
        return {**found, "requests": disk[0] + disk[4], "disk_bytes": 512 * (disk[2] + disk[6])}

    before, after = map(read, expect(result).stdout.split("=\n")[:2])
    grown, sums = {name: after[name] - before[name] for name in after}, totals(result.stdout)
    wanted = {name: grown[name] for name in grown if name in sums or name in ("tcpmib.OutRsts", "tcpmib.EstabResets")}
    wanted.update({f"netdev.{name}": grown["packets"] for name in ("transmit", "hard_transmit", "receive")})
    wanted.update({name: grown["disk_bytes"] for name in ("ioblock.request", "ioblock_trace.request", "ioblock.end")})
    # Where the device counts a packet, it has lost the Ethernet header on some kernels.
    received = sums["netdev.receive.bytes"]
    assert grown["bytes"] in (received, received + 14 * grown["packets"])
    wanted.update({"netdev.receive.bytes": received, "netdev.transmit.bytes": received + 14 * grown["packets"],
                   "netdev.hard_transmit.bytes": received + 14 * grown["packets"], "tcp.sendmsg.return": 40 * 3100,
                   "socket.sendmsg.return": 40 * 3100, "tcp.recvmsg.return": 40 * 3200})
    wrong = {name: (sums.get(name), value) for name, value in wanted.items() if sums.get(name) != value}
    assert not wrong and len(wanted) >= 20, (wrong, wanted)


@options(slow=True, in_matrix=True, x86_only=True)
def test_a_process(t):
    """It reads its own counters before and after, between two marks."""
    module = t.module("-e", SUM + """global on
        probe syscall.umask { if (pid() == target()) on = mask == 1 }
        @define add(name, amount) %( if (on && pid() == target()) sums[@name] <<< @amount %)
        probe vfs.write.return { @add("wchar", bytes_written) }
        probe vfs.write.return { @add("syscw", 1) }
        probe vm.pagefault.return { @add("faults", !(fault_type & 0x400)) }
        probe scheduler.cpu_off { @add("switches", 1) }""")
    (t.folder / "counted.py").write_text("""import os, resource, time
def counters():
    usage, io = resource.getrusage(resource.RUSAGE_SELF), dict(line.split(": ") for line in open("/proc/self/io"))
    return int(io["wchar"]), int(io["syscw"]), usage.ru_minflt + usage.ru_majflt, usage.ru_nvcsw + usage.ru_nivcsw
null, _, before = os.open("/dev/null", os.O_WRONLY), counters(), counters()
os.umask(1)
for i in range(200):
    os.write(null, b"x" * (i << 12)); time.sleep(0.001)
os.umask(2)
print(*[b - a for a, b in zip(before, counters())])""")
    text = expect((yield quote("staprun", module, "-c", "/usr/bin/python3 -S counted.py"))).stdout
    sums, (wchar, syscw, faults, switches) = totals(text), map(int, text.split()[:4])
    assert (sums["wchar"], sums["syscw"]) == (wchar, syscw), text
    assert 200 < sums["faults"] <= faults < sums["faults"] + 10 and \
        100 <= sums["switches"] <= switches < sums["switches"] + 10, text
