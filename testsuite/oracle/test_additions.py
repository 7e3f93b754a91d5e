# SPDX-License-Identifier: GPL-2.0-or-later
"""What SystemTap 5 has in its language, probe points and options, as its manuals describe them."""
import json
import os
import re

from harness import KERNELS, SOURCE, expect, options, quote

WATCHED = """
#include <sys/sdt.h>
#include <sys/wait.h>
#include <unistd.h>
volatile long watched = 1;
int main(void)
{
    for (int i = 0; i < 5; i++)
        watched = i;
    if (!fork())
        return watched = 0;
    wait(0);
    STAP_PROBE2(program, done, 7, -1L);
    return watched + watched != 8;
}
"""


def watched_program(t):
    (t.folder / "watched.c").write_text(WATCHED)
    program = t.compile("watched.c", "-no-pie")
    return program, "0x" + re.search(r"(\w+) D watched", t.run(t.for_target("nm"), program).stdout)[1]


@options(x86_only=True)
def test_a_watchpoint_counts_only_its_process(t):
    program, address = watched_program(t)
    writes, uses = (t.module("-e", f"global hits probe process.data({address}).{kind} {{ hits++ }} "
                                   "probe end { println(hits) }")
                    for kind in ("length(8).write", "rw"))
    expect((yield " && ".join([quote("staprun", writes, "-c", program), quote("staprun", uses, "-c", program),
                               "! " + quote("staprun", uses, "-T", 1)])), "5\n7\n", stderr="give -c or -x")
    expect(t.stap("-p2", "-e", 'probe process.data("watched").write {}'), status=1, stderr="takes an address")


def test_variables_functions_and_points(t):
    program, _ = watched_program(t)
    module = t.module("-g", "-e", """
        %%{ /* pragma:suffix */ static long last(void) { return 42; } %%}
        %%{ static char room[16]; static long last(void); %%}
        function room:long() %%{ STAP_RETVALUE = (long)room; %%}
        function last:long() %%{ STAP_RETVALUE = last(); %%}
        probe begin {
            printdln(" ", argc, argv[1], argv[2], argv_2, last())
            @try_assign(a, kernel_long(0), 5); @try_assign(b, 6, 7); printdln(" ", a, b)
            set_kernel_string_n(room(), 3, "abcdef"); println(kernel_string(room()))
        }
        probe process("%s").mark("done") { println($$parms) }
        probe kernel.tracepoint("sched_process_exit") { if (pid() == target()) println(task_execname($arg1)) }
        probe tp_syscall("wait4") { if (pid() == target()) println("waits") }""" % program, "one", "two")
    expect((yield quote("staprun", module, "argv_2=other", "-c", program)),
           "2 one other other 42\n5 6\nabc\nwaits\n$arg1=0x7 $arg2=0xffffffffffffffff\nwatched\n")


def test_an_error_names_the_calls_and_the_probe(t):
    module = t.module("-e", "function inner(n) { x = 1 / n; print(x); return x }\n"
                            "function outer(n) { return inner(n) + 1 }\n"
                      "probe begin { print(outer(target())) }")
    expect((yield quote("staprun", module)), "", status=1,
           stderr=r"division by 0.*:1:\d+ \(called from .*:2:\d+.*:3:\d+\) in probe begin")


def test_statements_are_logged_and_timed(t):
    module = t.module("-t", "-DSTP_EXECTRACE", "-DSTP_TIMING_NSECS", "-e",
                      "probe timer.ms(10) {\nif (target())\nprint(1)\nelse\nexit()\n}", name="logged")
    result = expect((yield quote("staprun", module) + " && dmesg | grep 'logged: '"))
    assert re.search(r"timer.ms\(10\).*hits: 1, nsecs: \d+min", result.stdout + result.stderr), result
    assert {2, 5} <= (lines := set(map(int, re.findall(r"logged: .*?:(\d+):\d+", result.stdout)))) and 3 not in lines, \
        result


def test_what_is_refused(t):
    for script, error in [("global n probe begin { n = 1; 2 in n; print(n) }", "array|index|key"),
                          ("global n probe begin { n = 1; if (n[1]) {} print(n) }", "array|index|key"),
                          ('probe perf.sw.cpu_clock.counter("") {}', "name"),
                          ('probe netfilter.pf("AF_INET").hook("NF_INET_NUMHOOKS - 1") {}', "hook|famil")]:
        expect(t.stap("-p2", "-e", script), status=1, stderr=error)


def test_all_errors_are_listed(t):
    result = expect(t.stap("-p2", "--semantic-keep-going", "-e", "probe nowhere {}\nprobe begin { missing() }\n"
                           'probe end { print(1 + "a") }'), status=1)
    rows = [line.split("\t") for line in (result.stdout + result.stderr).splitlines()
            if line.startswith("SEMANTIC_ERROR\t")]
    assert sorted({row[2] for row in rows}) == ["1", "2", "3"] and {len(row) for row in rows} == {6}, result


def test_netfilter_names_come_from_the_headers(t):
    module = t.module("-g", "-e", """global packets
        probe netfilter.pf("PF_INET").hook("NF_INET_LOCAL_OUT").priority("NF_IP_PRI_FILTER") { packets++ }
        probe end { print(packets) }""")
    expect((yield "busybox ip link set lo up; " + quote("staprun", module, "-c",
                                                        "sh -c 'busybox ping -c 1 127.0.0.1 >/dev/null'")), "2")
    expect(t.stap("-g", "-p4", "-e", 'probe netfilter.pf("PF_NONESUCH").hook("0") {}'), status=1, stderr="PF_NONESUCH")


@options(slow=True, kernels=KERNELS[:1], x86_only=True, stock_only=True)
def test_a_function_inside_the_scheduler(t):
    debug = expect(t.run(SOURCE / "scripts/unpack-kernel", "--debug", t.kernel, timeout=3000))
    expect(t.stap("--debuginfo=dwarf", "-p4", "-m", "switches", "-e", """global inside, traced
        probe kernel.function("context_switch") { if (pid() == target()) inside++ }
        probe kernel.trace("sched_switch") { if (pid() == target()) traced++ }
        probe end { print(inside > 0, inside - traced <= 1, traced - inside <= 1) }""",
                  env={"SYSTEMTAP_DEBUGINFO_PATH": debug.stdout.strip()}))
    expect((yield quote("staprun", "./switches.ko", "-c", "busybox usleep 100000")), "111")


def test_debug_keeps_each_step(t):
    result = expect(t.stap("--debug", "-p4", "-m", "kept", "-e", "probe begin { print(1) }",
                           env={"TMPDIR": str(t.folder)}))
    assert list(t.folder.glob("stap*/*.i")) and list(t.folder.glob("stap*/*.s")), result
    assert ".debug_info" in t.run("readelf", "-S", "kept.ko").stdout


def test_another_user_builds(t):
    expect(t.stap("--build-as", "no such user", "-p2", "-e", "probe begin {}"), status=1, stderr="no user")
    me = expect(t.run("id", "-un")).stdout.strip()
    module = t.module("--build-as", me, "-e", 'probe oneshot { print("built") }')
    secret = t.folder / "secret.stp"
    secret.write_text("probe begin {}")
    secret.chmod(0o600)
    if os.getuid() == 0:
        expect(t.stap("--build-as", "nobody", "-p1", secret), status=1, stderr="Permission denied")
    expect((yield quote("staprun", module)), "built")


def test_options_files_as_editors_save_them(t):
    text = '# -g\n-E "function who() { return \\"a b\\" }"\n-D MAXACTION=5000 # more\n'
    for name, raw in {"plain": text.encode(), "windows": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
                      "mac": text.replace("\n", "\r").strip().encode()}.items():
        (t.folder / name).write_bytes(raw)
        assert '"a b"' in expect(t.stap("--options", name, "-p2", "-u", "-e", "probe begin { print(who()) }")).stdout
        expect(t.stap("--options", name, "-p2", "-e", "probe begin { print(%{ 1 %}) }"), status=1, stderr="-g")
    expect(t.stap("--options=-absent", "-p1", "-e", "probe begin {}"))
    expect(t.stap("--options=absent", "-p1", "-e", "probe begin {}"), status=1, stderr="absent")


def test_json_with_no_array(t):
    module = t.module("-e", """
        probe begin { json_add_numeric_metric("answer", "The answer", "things")
                      json_add_string_metric("word", "A word") }
        probe json_data { @json_output_data_start @json_output_numeric_value("answer", 42)
                          @json_output_string_value("word", "yes") @json_output_data_end }""", name="scalars")
    result = expect((yield quote("staprun", module, "-c", "cat /proc/systemtap/scalars/data.json")))
    assert {"answer": 42, "word": "yes"}.items() <= json.loads(result.stdout).items(), result
