# SPDX-License-Identifier: GPL-2.0-or-later
"""What all the tools share: their help, filters, output and bundles; and real sizes."""
import json
import re

from harness.toolbox import LEAVE_LOOP, SETUP_LOOP, chores, columns, events
from harness.tools import SOURCE, expect, options, quote

TOOLS = sorted(path.stem for path in (SOURCE / "examples").glob("*.stp") if not path.is_symlink())
ARGUMENTS = {
    "funccount": ["vfs_*"], "funcslower": ["vfs_read"], "stackcount": ["vfs_read"], "function-latency": ["vfs_read"],
    "why-error": ["openat", "ENOENT"], "call-graph": ["vfs_read", "*pipe_read"], "leaks": ["-c", "./chores"],
    "user-call-graph": ["-c", "./chores"], "inject-fault": ["-g", "-c", "./chores", "main"],
    "pmc-ipc": ['kernel.function("vfs_read")'], "pmc-profile": ["cpu-clock", "1000000"],
    "pmc-stat": ['kernel.function("vfs_read")', "ipc"], "pmc-graph": ['kernel.function("vfs_read")', "cpu-clock"],
    "pmc-tracepoint": ["sys_enter", "page-faults"],
}


def test_listing_and_help(t):
    listed = dict(line.split(None, 1) for line in expect(t.run("stap", "--example")).stdout.splitlines())
    assert sorted(listed) == TOOLS and len(TOOLS) >= 60 and "(also block-latency)" in listed["biolatency"]
    for tool in TOOLS:
        text = expect(t.run("stap", "--example", tool, "--help")).stdout
        parts = ["\nUsage: ", "\nColumns:\n", "\nCost: ", "json=1", "\nSample, from an emulated guest:\n    "]
        assert all(part in text for part in parts) and ("\nArguments: " in text) == (tool in ARGUMENTS), text
        script = (SOURCE / "examples" / f"{tool}.stp").read_text()
        defaults = re.findall(r"(\w+) = (-?\d+)", " ".join(re.findall(r"^global .*", script, re.M)))
        assert all(f"    {name}={value} " in text for name, value in defaults), (tool, defaults)
    assert t.run("stap", "--example", "syscall-top", "-h").stdout == t.run("stap", "--example", "syscount", "-h").stdout
    expect(t.run("stap", "--example", "nosuch"), "", 1, "there is no tool 'nosuch'; stap --example lists them")


@options(each_kernel=True, sample=True, stock_only=True)
def test_each_translates_with_no_debug_package(t):
    chores(t)
    for tool in TOOLS:
        result = t.stap("-p3", "--debuginfo=btf", "--example", tool, *ARGUMENTS.get(tool, []))
        if tool == "why-error" and (t.on_arm64 or t.series() < (5, 18)):
            expect(result, "", 1, "as on x86-64 since Linux 5.18")
        else:
            assert not expect(result).stderr, (tool, result.stderr)


@options(stock_only=True)
def test_filters(t):
    """One process of each kind opens a file that is named for it."""
    module = t.module("--example", "opensnoop")
    (t.folder / "all").write_text("""
        cp /bin/cat /tmp/named; mkdir -p /sys/fs/cgroup/outer/docker-0123456789ab%s.scope
        cat /by/anyone; /tmp/named /by/name; setpriv --reuid=65534 cat /by/user
        (echo 0 >$(echo /sys/fs/cgroup/outer/docker*)/cgroup.procs; exec cat /by/cgroup)
        unshare -u sh -c 'hostname boxed; cat /by/namespace'
        """ % ("0" * 52))
    trace = f"mkdir -p /sys/fs/cgroup/outer; f() {{ rm -f /tmp/out; " \
            f"staprun {quote(module)} json=1 \"$@\" >/tmp/out & " \
        "until grep -qs warm /tmp/out; do (echo 0 >/sys/fs/cgroup/outer/cgroup.procs; cp /bin/cat /tmp/named; " \
        "exec setpriv --reuid=65534 /tmp/named /warm) 2>/dev/null; done; " \
        "sh all 2>/dev/null; kill $!; wait; grep /by/ /tmp/out; echo; }; "
    result = yield trace + "f comm=named; f user=nobody; f --cgroup outer; f container=1; " \
        f"rmdir /sys/fs/cgroup/outer/*/ /sys/fs/cgroup/outer; staprun {quote(module)} user=nosuchuser"
    runs = [[json.loads(line) for line in part.splitlines()] for part in result.stdout.split("\n\n")]
    expect(result, status=1, stderr="this host has no user 'nosuchuser'")
    assert [columns(run, "path") for run in runs[:3]] == [["/by/name"], ["/by/user"], ["/by/cgroup"]], runs
    assert columns(runs[3], "container") == ["host", "host", "host", "0123456789ab", "boxed"], runs
    assert "container" not in runs[0][0]


def test_tables(t):
    chores(t)
    snoop, top = t.module("--example", "execsnoop"), t.module("--example", "syscount")
    each_second = f"staprun {quote(top)} duration=3 rows=1 comm=chores & while [ -d /proc/$! ]; do ./chores naps; done"
    result = yield f"""staprun {quote(snoop)} -c './chores processes' 2>/dev/null >events
        ({each_second}) >plain; script -qc {quote(each_second)} /dev/null >terminal"""
    expect(result)
    header, first, second = (t.folder / "events").read_text().splitlines()
    assert header.split() == ["TIME", "PID", "COMM", "PPID", "UID", "ERROR", "COMMAND"]
    assert re.match(r"\d\d:\d\d:\d\d\.\d\d\d ", first) and first.index("./chores") == header.index("COMMAND")
    assert second.endswith(r"exit 3 two words line\nbreak")
    plain, terminal = (t.folder / "plain").read_text(), (t.folder / "terminal").read_text()
    assert "\033" not in plain and 2 <= len(re.findall(r"^\d\d:\d\d:\d\d\nPROCESS +CALL .*\nchores ", plain,
                                                       re.M)) <= 4, plain
    assert terminal.count("\033[H\033[2J") == terminal.count("PROCESS") >= 2, terminal


def test_free_text_and_profiles_are_json_too(t):
    chores(t)
    graph, profile = t.module("--example", "call-graph", "vfs_write", "shmem_write_begin"), \
        t.module("--example", "profile")
    result = yield f"staprun {quote(graph)} json=1 -c './chores files'; " \
        f"staprun {quote(profile)} json=1 -c './chores crowd'"
    rows = [json.loads(line) for line in expect(result).stdout.splitlines()]
    assert sum(text.endswith(" vfs_write {") for text in columns(rows, "text", event="text")) == 5, rows
    assert sum(weight for stack, weight in columns(rows, "stack", "weight") if ";spin" in stack) > 50, rows


def test_a_tool_that_fails_still_reports(t):
    chores(t)
    module = t.module("--example", "syscount", "-E", 'probe kernel.trace("sched_process_exit") { error("stop") }')
    result = yield quote("staprun", module, "interval=0", "-c", "./chores calls 77")
    assert re.search(r"^chores +getppid +77 ", expect(result, status=1, stderr="stop").stdout, re.M), result


@options(slow=True, kernels=["6.1"], timeout=900)
def test_a_signed_bundle_of_each(t):
    expect(t.run("stap-sign", "keygen", "--db", "keys"))
    result = t.stap("--example", "--bundle", "tools", "--sign-module=keys", timeout=900)
    expect(result, stderr="bundle each alone: " + ", ".join(sorted(ARGUMENTS)))
    bundles = sorted(path.stem for path in (t.folder / "tools").iterdir())
    assert bundles == sorted(set(TOOLS) - set(ARGUMENTS))
    expect(t.run("stap-sign", "verify", "--db", "keys", *(t.folder / "tools").iterdir()))
    ran = yield "for b in tools/*; do staprun $b json=1 -c /bin/true >/tmp/out || echo $b; done; " \
        "staprun tools/execsnoop.bundle -c /bin/true"
    # An emulated x86 CPU has no counters to check.
    assert re.fullmatch(r"tools/pmc-check.bundle\nTIME.*\n.* /bin/true\n", expect(ran, stderr="has no PMU").stdout), ran


big = options(slow=True, stock_only=True, timeout=900, kernels=["6.1"])


@big
def test_100000_files(t):
    rows, _ = yield from events(t, "filetop", "many_files 100000", settings=["rows=200000"], sample=False)
    assert columns(rows, "file", "written_bytes")[0] == ("/dev/shm/busy", 5000) and sum(columns(rows, "writes")) == \
        100001


@big
def test_100000_short_lives(t):
    rows, _ = yield from events(t, "filelife", "many_files 100000", sample=False)
    assert len(set(columns(rows, "file"))) == 100000


@big
def test_100000_connections(t):
    rows, _ = yield from events(t, "tcplife", "many_connections 100000", sample=False)
    assert columns(rows, "sent", "received", remote="127.0.0.1:7200") == [(3000, 100)] * 100000 and len(rows) == 200000


@big
def test_100000_requests(t):
    rows, _ = yield from events(t, "biotop", "(for i in $(seq 50); do dd if=/dev/loop6 of=/dev/null bs=4k count=2000 "
                                "iflag=direct status=none; done)", settings=["rows=99"], before=SETUP_LOOP,
                                after=LEAVE_LOOP,
                                sample=False)
    assert columns(rows, "requests", comm="dd") == [2000] * 50, rows


@big
def test_10000_threads(t):
    rows, _ = yield from events(t, "syscount", "many_threads 10000", settings=["rows=99"], sample=False)
    assert 10000 <= columns(rows, "count", call="read")[0] < 10005, rows


@big
def test_nothing_but_system_calls(t):
    rows, _ = yield from events(t, "syscount", "calls 3000000", sample=False)
    assert columns(rows, "call", "count")[0] == ("getppid", 3000000), rows
