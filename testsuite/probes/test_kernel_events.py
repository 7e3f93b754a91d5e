# SPDX-License-Identifier: GPL-2.0-or-later
"""Netfilter, watchpoints, modules' tracepoints, and the scope options."""
import pathlib

from harness.modes import PLUG, UNPLUG
from harness.tools import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


def test_netfilter(t):
    other_families = "probe netfilter.arp.*, netfilter.bridge.* { if (length < 0) println(pf) }"
    module = t.module("-g", "-e", r"""
        probe netfilter.ipv4.local_in {
            if (protocol != ipproto_udp) next
            printf("%s %s:%d %s:%d %s %d %s %s\n", pf, saddr, sport, daddr, dport, indev_name, length,
                   substr(data_hex, 56, 9), substr(data_str, strlen(data_str) - 4, 4))
            if (dport == 5002) $verdict = nf_drop
        }
        probe netfilter.ipv6.local_out { if (dport == 5003 || sport == 5003) println(daddr, " ", syn, ack, rst) }
        """ + other_families * (not t.on_small_kernel))
    result = yield quote("staprun", module, "-c", t.compile(DATA / "packets.c"))
    loopback = "0000:0000:0000:0000:0000:0000:0000:0001"
    expect(result, "ipv4 127.0.0.1:5000 127.0.0.1:5001 lo 31 68690a hi\\n\n"
           "ipv4 127.0.0.1:5000 127.0.0.1:5002 lo 31 68690a hi\\n\n"
           f"{loopback} 100\n{loopback} 011\n", stderr="5001 got 3\n5002 got -1")


@options(stock_only=True)
def test_headers_behind_extensions_and_in_pages(t):
    """The last datagram is in two fragments, and only the first has its ports."""
    module = t.module("-e", """probe netfilter.ipv6.pre_routing {
        if (protocol == ipproto_udp) println(dport, dport == 6003 && udphdr ? " is linear" : "") }""")
    expect((yield quote("staprun", module, "-c", t.compile(DATA / "odd_packets.c"))), "6001\n6002\n6003\n6004\n0\n")


@options(x86_only=True, two_cpus=True)
def test_watchpoint(t):
    module = t.module("-e", 'probe kernel.data("vm_swappiness").write { println("set by ", execname()) }')
    command = "cat /proc/sys/vm/swappiness | tee /proc/sys/vm/swappiness > /dev/null"
    on_second = f"{PLUG}; taskset 2 sh -c '{command}'"
    result = yield "; ".join(quote("staprun", module, "-c", each)
                             for each in (command, f"{UNPLUG}; {on_second}", UNPLUG, on_second))
    expect(result, "set by tee\n" * 3, 0, r"\A\Z")


@options(x86_only=True, slow=True, stock_only=True)
def test_arp_and_bridge_hooks(t):
    """In a network namespace of its own, one end of a veth pair asks for the address of the bridge at the other."""
    module = t.module("-e", r"""
        global seen
        probe netfilter.arp.in, netfilter.arp.out {
            if (indev_name . outdev_name =~ "^(asker|switch)$" && !seen[pn(), ar_op]++)
                printdln(" ", pn(), indev_name . outdev_name, ar_op, ar_sha, ar_sip, ar_tip, ar_hrd, ar_pro)
        }
        probe netfilter.bridge.pre_routing {
            if (protocol == 0x806 && !seen[pn(), 0]++) printdln(" ", pn(), indev_name, pf)
        }
        probe netfilter.bridge.local_out {
            if (brhdr && !seen[pn(), 0]++) printdln(" ", pn(), outdev_name, br_prid, br_rid, br_rmac, br_htime / 256)
        }""")
    (t.folder / "network").write_text("""set -e
        ip link add asker address 02:00:00:00:00:01 type veth peer name port
        ip link add switch address 02:00:00:00:00:02 type bridge
        ip link set port master switch
        ip address add 10.0.0.1/24 dev asker
        for device in asker port switch; do ip link set $device up; done
        sleep 1.5
        bash -c 'echo >/dev/udp/10.0.0.2/9'
        sleep 0.2
        ip link set switch type bridge stp_state 1 priority 77 hello_time 100
        sleep 3""")
    result = yield quote("modprobe", "-d", t.kernel_paths()[2] or "/", "-a", "veth", "bridge") + " && " + \
        quote("staprun", module, "-c", "unshare -n sh network") + " && sleep 1 && rmmod veth bridge stp llc"
    request = "1 02:00:00:00:00:01 10.0.0.1 10.0.0.2 1 2048"
    expect(result, f"netfilter.arp.out asker {request}\nnetfilter.bridge.pre_routing port bridge\n"
           f"netfilter.arp.in switch {request}\nnetfilter.bridge.local_out port 0 77 02:00:00:00:00:02 1\n")


@options(x86_only=True, slow=True, guest=["-k", "nokaslr"])
def test_watchpoint_by_address(t):
    symbols = t.run("stap-vm", "-r", t.kernel, "-k", "nokaslr", "--", "grep", " vm_swappiness$", "/proc/kallsyms")
    module = t.module("-e", 'probe kernel.data($1).length(4).rw { if (execname() == "cat") println(kernel_int($1)) }',
                      "0x" + expect(symbols).stdout.split()[0])
    result = yield quote("staprun", module, "-c", "cat /proc/sys/vm/swappiness")
    lines = expect(result).stdout.split()
    assert len(lines) > 1 and len(set(lines)) == 1, result


@options(x86_only=True, stock_only=True, sample=True)
def test_bad_hooks(t):
    for point, message in [
            ('netfilter.pf("NFPROTO_ARP").hook("NF_INET_LOCAL_IN")', "it has NF_ARP_IN"),
            ('netfilter.pf("IP").hook("0")', "takes NFPROTO_IPV4"),
            ('netfilter.pf("2").hook("0").priority("4294967296")', "32-bit number"),
            ('kernel.data("vfs_read").rw', "is code"),
            ('kernel.data("runqueues").rw', "is per CPU"),
            ('kernel.data("jiffies").length(9).rw', "from 1 to 8"),
            ("timer.profile.freq.hz(10001)", "from 1 to 10000")]:
        expect(t.stap("-p2", "-e", f"probe {point} {{}}"), status=1, stderr=message)


@options(each_kernel=True, stock_only=True)
def test_tracepoint_of_a_module_built_outside(t):
    traced = t.kernel_module("twtraced", DATA / "traced", "obj-m := twtraced.o\nccflags-y := -g -I$(src)\n")
    module = t.module("-e", f"""probe module("{traced}").trace("twtraced_set") {{
            printdln(" ", $$name, $value, kernel_string($text))
        }}""")
    use = "insmod twtraced.ko; echo 42 >/sys/module/twtraced/parameters/value; rmmod twtraced"
    expect((yield quote("staprun", module, "-c", f"{use}; {use}")), "twtraced_set 42 set\n" * 2)


@options(each_kernel=True, since=(5, 19))
def test_tracepoint_of_a_module(t):
    """The module comes and goes twice while the first script runs, and is there before the second."""
    built_in = t.has_option("WATCHDOG_CORE")
    owner, unload = ("kernel", "rmmod softdog") if built_in else ('module("watchdog")', "rmmod softdog watchdog")
    # The debug kernel's modules have no BTF to name the arguments.
    timeout = '"?"' if t.on_small_kernel else "$wdd->timeout"
    module = t.module("-e", f"""probe {owner}.trace("watchdog:watchdog_st*") {{
            println($$system, ":", $$name, " ", {timeout})
        }}""")
    load = quote("modprobe", "-d", t.kernel_paths()[2] or "/", "softdog", "soft_noboot=1", "soft_margin=")
    use = "echo V > /dev/watchdog"
    result = yield " && ".join([
        quote("staprun", module, "-c", f"{load}77; {use}; {unload}; {load}78; {use}"),
        quote("staprun", module, "-c", use), unload])
    # softdog has no ping of its own, so the kernel starts it again for a write.
    expect(result, "".join(f"watchdog:watchdog_{event} {'?' if t.on_small_kernel else margin}\n"
                           for margin in (77, 78, 78) for event in ("start", "start", "stop")))


@options(two_cpus=True)
def test_scope(t):
    module = t.module("-e", r"""
        global ticks
        probe syscall.execve { if (filename == "\"/bin/true\"") println(args) }
        probe timer.ms(10) { ticks = 1 }
        probe end { println("ticks ", ticks) }""")
    (t.folder / "work").write_text("""
        taskset -c 0 /bin/true mark0
        taskset -c 1 /bin/true mark1
        sleep 0.05""")
    (t.folder / "grouped").write_text("""
        /bin/true mark2
        echo $$ > "$1/inner/cgroup.procs"
        /bin/true mark3
        sleep 0.05""")
    result = yield f"""
        group=$(mktemp -d) && mount -t cgroup2 none "$group" && mkdir -p "$group/scope/inner" &&
        taskset -c 0 {quote("staprun", module, "--cpu", "1", "-c", "sh work")} &&
        {quote("staprun", module)} --cgroup "$group/scope" -c "sh grouped $group/scope" &&
        ! {quote("staprun", module, "--cpu", "0-99", "-c", "true")} &&
        ! {quote("staprun", module, "--cgroup", "/etc", "-c", "true")} &&
        rmdir "$group/scope/inner" "$group/scope" && umount "$group" """
    expect(result, '["/bin/true", "mark1"]\nticks 1\n["/bin/true", "mark3"]\nticks 1\n',
           stderr=["this host's CPUs, which are 0-1", "no cgroup"])


@options(slow=True, each_kernel=True, timeout=60)
def test_every_tracepoint(t):
    """Reading every module for its tracepoints takes too long for CI."""
    assert "xfs:xfs_fs_sync_fs" in expect(t.stap("-l", 'kernel.trace("xfs_fs_sync_fs")')).stdout
    module = t.module("-e", r"""
        global hits
        probe kernel.trace("*") { hits[$$name] <<< 1 }
        probe end { println("sched_process_exec" in hits, "sys_enter" in hits, "kmalloc" in hits) }""")
    expect((yield quote("timeout", "30", "staprun", module, "-c", "ls -R /etc > /dev/null")), "111\n")
