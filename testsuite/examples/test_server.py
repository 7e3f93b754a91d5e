# SPDX-License-Identifier: GPL-2.0-or-later
"""The tools find what ails Debian's PostgreSQL under pgbench: a slow disk, lost packets and a greedy neighbour."""
import collections
import json
import pathlib

from harness.toolbox import columns
from harness.tools import expect, options, quote

TOOLS = ["biolatency", "biotop", "syncsnoop", "tcpretrans", "tcpdrop", "runqslower", "runqlat"]
SCSI = "/sys/bus/pseudo/drivers/scsi_debug"

STEPS = f"""set -e
as() {{ setpriv --reuid=postgres --regid=postgres --clear-groups "$@"; }}
load() {{ pgbench -n -h 127.0.0.1 -U postgres -c 4 -T 8 "$@" postgres >/dev/null; }}
start() {{ staprun -v $1.ko json=1 interval=0 $2 >$1.json 2>$1.log & tools="$tools $!"
           until grep -qs . $1.log; do sleep .2; done; }}
stop() {{ kill -INT $tools; wait $tools; tools=; }}
resent() {{ awk '/^Tcp: [0-9]/ {{ print $13 }}' /proc/net/snmp; }}

modprobe -a sd_mod ext4 sch_netem; modprobe scsi_debug dev_size_mb=160 delay=0
until [ -e /dev/sda ]; do sleep .2; done
mkfs.ext4 -q /dev/sda; mkdir /tmp/disk; mount /dev/sda /tmp/disk; cp -r data /tmp/disk; chown -R postgres /tmp/disk
chmod 700 /tmp/disk/data; sync
(cd /; as taskset -c 1 pg_ctl -s -w -t 300 -D /tmp/disk/data -l /tmp/disk/log -o '-k /tmp/disk' start)

echo 30000000 >{SCSI}/ndelay
start biolatency; start biotop; start syncsnoop
cat /sys/block/sda/stat >disk.txt; load; cat /sys/block/sda/stat >>disk.txt; stop
until echo 0 >{SCSI}/ndelay; do sleep .2; done 2>/dev/null

start tcpretrans; start tcpdrop; resent >resent.txt
tc qdisc add dev lo root netem loss 5%; load -S; tc -s -j qdisc show dev lo >lost.json; tc qdisc del dev lo root
sleep 2; resent >>resent.txt; stop

cp /bin/dash /tmp/neighbour; taskset -c 1 nice -n -15 /tmp/neighbour -c 'while :; do :; done' & neighbour=$!
start runqslower comm=postgres; start runqlat; load -S; stop; kill $neighbour

(cd /; as pg_ctl -s -w -D /tmp/disk/data -m immediate stop); umount /tmp/disk
"""


@options(on_request=True, stock_only=True, two_cpus=True, guest=["-m", "1500"], timeout=900, kernels=["6.12"])
def test_postgresql(t):
    programs = max(pathlib.Path("/usr/lib/postgresql").glob("*/bin"))
    expect(t.run("sh", "-c", f"""set -e; data=$(mktemp -d); chown postgres $data; here=$PWD; cd /
        as() {{ setpriv --reuid=postgres --regid=postgres --clear-groups {programs}/"$@" >/dev/null 2>&1; }}
        as initdb -A trust -N $data; as pg_ctl -w -D $data -o "-k $data -h ''" start
        as pgbench -i -h $data postgres; as pg_ctl -w -D $data stop; mv $data "$here/data" """))
    for tool in TOOLS:
        t.module("--example", tool, name=tool)
    (t.folder / "steps").write_text(STEPS)
    expect((yield f"PATH={quote(programs)}:/usr/sbin:$PATH bash steps"))
    said = {tool: list(map(json.loads, (t.folder / f"{tool}.json").read_text().splitlines())) for tool in TOOLS}

    before, after = (list(map(int, line.split())) for line in (t.folder / "disk.txt").read_text().splitlines())
    (written, mean), = columns(said["biolatency"], "bytes", "avg_us", disk="sda", op="write")
    assert mean >= 30000 and abs(written - 512 * (after[6] - before[6])) < written / 20, (said, before, after)
    assert said["biotop"][0]["comm"] == "postgres" and set(columns(said["syncsnoop"], "comm")) == {"postgres"}, said

    before, after = map(int, (t.folder / "resent.txt").read_text().split())
    assert sum(columns(said["tcpretrans"], "segments")) == after - before > 5, (said["tcpretrans"], before, after)
    assert {"postgres", "pgbench"} == set(columns(said["tcpretrans"], "comm")), said["tcpretrans"]
    lost = json.loads((t.folder / "lost.json").read_text())[0]["drops"]
    assert len(columns(said["tcpdrop"], "comm", reason="QDISC_DROP")) == lost > 5, (said["tcpdrop"], lost)

    blamed = collections.Counter()
    for name, time in columns(said["runqslower"], "taker_comm", "us"):
        blamed[name] += time
    assert blamed.most_common(1)[0][0] == "neighbour" and said["runqlat"][0]["process"] == "postgres", (blamed, said)
