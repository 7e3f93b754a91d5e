# SPDX-License-Identifier: GPL-2.0-or-later
"""stap's options, as stap(1) describes them."""
import os
import re
import sqlite3

from harness import SOURCE, expect, options, quote

HELLO = 'probe oneshot { println("hello") }'
REFUSED = [
    (["-p6"], "1 to 5"), (["-px"], "needs a number"), (["-x", "1", "-c", "true"], "together"),
    (["-e", HELLO], "once"), (["--suppress-time-limits"], "guru"), (["-m", "a b"], "module's name"),
    (["-m", "m" * 56], "module's name"), (["--no-such-option"], "--help"), (["--vp", "x"], "digit"),
    (["--use-server"], "no compile server"), (["--list-servers=all"], "no compile server"),
    (["--dyninst"], "kernel modules only"), (["--runtime=bpf"], "kernel modules only"),
    (["--compatible=99"], "newest"), (["--color=blue"], "never, always"), (["-a", "vax"], "not supported"),
    (["-B", "X=$(touch made)"], "make or the shell"), (["--modinfo", "name=x"], "cannot set"),
    (["-p3", "-D", "X=1\n#include <x>"], "NAME=VALUE"), (["-p3", "-DMAXSTRINGLEN=65537"], "MAXSTRINGLEN must"),
    (["-p3", "-DMAXACTION=many"], "must be a number"), (["-p4", "-R", "/"], "not Tapwright's runtime"),
    (["-p4", "-r", "1.2.3"], "no headers for kernel 1.2.3"), (["--monitor=0"], "seconds"),
    (["-r", "1.2.3", "-E", "probe vfs.* {}"], "no headers for kernel 1.2.3"),
    (["--rlimit-as=x"], "is a number"), (["-T0"], "from 0.001"), (["-s0"], "1 to 4095"), (["-s4096"], "1 to 4095"),
    (["-c", ""], "needs a command"), (["-Gx"], "NAME=VALUE"), (["--sysroot=missing"], "no folder"),
    (["-l", "begin", "--dump-functions"], "only one"), (["-p1", "-l", "begin"], "after pass 2"),
    (["-p3", "-DHIST_WIDTH=0"], "from 1 to 1000"),
    (["-Jx=1"], "Java"), (["-E", "probe java(1).class {}"], "no probes for Java"),
    (["--target-namespaces=0"], "needs a process"), (["--use-server-on-error"], "no compile server"),
]


def test_bad_options_are_named(t):
    for arguments, message in REFUSED:
        expect(t.stap("-p2", *arguments, "-e", HELLO), "", 1, message)
    expect(t.stap(), "", 1, "give a script")
    expect(t.stap("missing.stp"), "", 1, "cannot read missing.stp")


def test_options_that_change_nothing(t):
    expect(t.stap("-p2", "--use-server-on-error=no", "--download-debuginfo=ask", "--runtime=kernel", "-e", HELLO))


def test_resource_limits(t):
    for limit, message in ("fsize=10", "too large"), ("cpu=0", "CPU time"), ("as=1000000", "memory"):
        expect(t.stap("-p4", "--rlimit-" + limit, "-e", HELLO), "", 1, message)


def test_environment(t):
    expect(t.run("stap", "-p4", "-e", HELLO, env={"SYSTEMTAP_RELEASE": "1.2.3"}), "", 1, "kernel 1.2.3")
    expect(t.stap("-p4", "-e", HELLO, env={"SYSTEMTAP_RUNTIME": "/"}), "", 1, "not Tapwright's runtime")


def test_target_programs(t):
    (t.folder / "root/tools").mkdir(parents=True)
    (t.folder / "p.c").write_text("int main(int count, char **words)\n{\n\treturn count;\n}\n")
    t.compile("p.c", "-O0", name="root/tools/p")

    def translated(*flags):
        return t.stap("-p3", "--sysroot=root", *flags, "-e", 'probe process("p").function("main") { println(1) }')

    expect(translated(), status=1, stderr="cannot probe p")
    code = [expect(translated("--sysenv=PATH=/tools", "--prologue-searching=" + when)).stdout
            for when in ("never", "auto", "always")]
    never, auto, always = (int(re.search(r"\.offset = (\w+?)L?[, ]", text)[1], 0) for text in code)
    assert '"/tools/p"' in code[0] and never < auto == always


def test_script_sources(t):
    assert '"hello"' in expect(t.stap("-p1", "-", stdin=HELLO.encode())).stdout
    script = t.folder / "a script"
    script.write_text(f"#!{t.program('stap')} -p1\nprobe begin {{ println(@1) }}")
    script.chmod(0o755)
    assert '"an argument"' in expect(t.run(script, "an argument")).stdout
    (t.folder / "rc").write_text("-p1\n")
    assert "parse tree" in expect(t.stap("-e", HELLO, env={"SYSTEMTAP_DIR": str(t.folder)})).stdout


def test_the_rc_file_as_editors_save_it(t):
    def run(content, script="probe begin { println(mine()) }"):
        (t.folder / "rc").write_bytes(content)
        return t.stap("-p2", "-e", script, env={"SYSTEMTAP_DIR": str(t.folder)})

    (t.folder / "my #1").mkdir()
    (t.folder / "my #1/mine.stp").write_text("function mine() { return 1 }")
    for ending in b"\n", b"\r\n", b"\r":
        for start in b"", b"\xef\xbb\xbf":
            for folder in b'"my #1"', b"'my #1'", rb"my\ #1":
                expect(run(start + ending.join([b"-w # it's mine", b"", b"  -I \\", folder])))
    expect(run(b"# -g\n-w # -g\n", "probe begin { println(%{ 1 %}) }"), "", 1, "-g")
    expect(run(b"-w\r\n-I 'my\n#1'"), "", 1, "rc:2: a quote is not closed")
    expect(run("-w\n".encode("utf-16")), "", 1, "save it as UTF-8")


def test_messages(t):
    unread = "probe begin { x = 1; exit() }"
    expect(t.stap("-p2", "-e", unread), stderr="warning: 'x'")
    assert not expect(t.stap("-p2", "-w", "-e", unread)).stderr
    expect(t.stap("-p2", "-W", "-e", unread), status=1, stderr="warning: 'x'")
    expect(t.stap("-p2", "--color=always", "-e", unread), stderr="\033\\[")
    assert re.findall(r"Pass (\d)", expect(t.stap("-p3", "--vp", "01", "-e", HELLO)).stderr) == ["2"]
    assert re.findall(r"Pass (\d):.* ms", expect(t.stap("-p3", "-v", "-e", HELLO)).stderr) == ["1", "2", "3"]


def test_language_version(t):
    script = 'probe begin { println(%( systemtap_v < "3.0" %? "old" %: "new" %)) }'
    assert '"new"' in expect(t.stap("-p1", "--check-version", "-e", script), stderr="--compatible").stdout
    assert '"old"' in expect(t.stap("-p1", "--compatible=2.9", "-e", script)).stdout


def test_dumps(t):
    (t.folder / "mine.stp").write_text("probe my.alias = begin, end ? {} function mine:long(s:string) { return 1 }")
    assert "timer.ms(number)\n" in expect(t.stap("--dump-probe-types")).stdout
    assert "my.alias = begin, end?\n" in expect(t.stap("-I.", "--dump-probe-aliases")).stdout
    functions = expect(t.stap("--dump-functions", env={"SYSTEMTAP_TAPSET": "."})).stdout
    assert "mine:long (s:string)\n" in functions and "\nlog:unknown (msg:string)\n" in functions


def test_listing_with_extra_scripts(t):
    extra = 'probe mine = kernel.function("vfs_read") {} probe mine.test = begin {} probe end { println(1) }'
    expect(t.stap("-E", extra, "-l", "mine.*"), "mine.test\n")
    assert expect(t.stap("-E", extra, "-l", "mine.ret*")).stdout.count("\n") == 1


def test_every_program_has_help_and_a_version(t):
    for source in (SOURCE / "programs").glob("*.c"):
        assert f"Usage: {source.stem} " in expect(t.run(source.stem, "--help")).stdout
        assert "Tapwright" in expect(t.run(source.stem, "--version")).stdout


def test_specific_tapsets_come_first(t):
    release = t.kernel_paths()[0]
    folders = [release, ".".join(release.split(".")[:2]), os.uname().machine, "."]
    for folder in reversed(folders):
        (t.folder / folder).mkdir(exist_ok=True)
        (t.folder / folder / "a.stp").write_text(f'function where() {{ return "in {folder}" }}')
        analysed = expect(t.stap("-p2", "-I.", "-e", "probe begin { x = where(); println(x) }")).stdout
        assert f'"in {folder}"' in analysed and "# local x:string" in analysed, analysed


def test_coverage_adds_up(t):
    (t.folder / "mine.stp").write_text("probe used = begin {} probe unused = end {} function f() { println(1) }")
    for _ in range(2):
        expect(t.stap("-qp2", "-I.", "-e", "probe used { f() }", env={"SYSTEMTAP_DIR": str(t.folder)}),
               stderr="1 of .* aliases")
    database = sqlite3.connect(next((t.folder / "tapwright").glob("*.db")))
    rows = database.execute("SELECT name, compiled FROM counts WHERE file LIKE '%mine.stp' ORDER BY name")
    assert rows.fetchall() == [("f/0", 2), ("unused", 0), ("used", 2)]
    database.execute("PRAGMA user_version = 2")
    expect(t.stap("-qp2", "-e", HELLO, env={"SYSTEMTAP_DIR": str(t.folder)}), status=1, stderr="newer Tapwright")


def test_build_products(t):
    text = f'it\'s "{os.getpid()}" $(x)'
    module = t.module("--modinfo", f"note={text}", "--tmpdir=left here", "-e", HELLO, name="noted")
    assert f"note={text}\0".encode() in module.read_bytes()
    assert sorted(path.name for path in (t.folder / "left here").iterdir()) == ["noted.ko", "noted_src.c"]


def test_sysroot(t):
    release, _, root = t.kernel_paths()
    nowhere = {"TAPWRIGHT_KERNELS": str(t.folder)}
    expect(t.run("stap", "-r", release, "--sysroot", root, "-l", 'kernel.function("vfs_read")', env=nowhere))


def test_cache_options(t):
    home = {"SYSTEMTAP_DIR": str(t.folder)}
    expect(t.stap("--disable-cache", "-l", 'kernel.function("vfs_read")', env=home))
    assert not (t.folder / "tapwright").exists()
    expect(t.stap("-l", 'kernel.function("vfs_read")', env=home))
    entry = next((t.folder / "tapwright/cache").glob("image-*"))
    written = entry.stat().st_mtime_ns
    expect(t.stap("--poison-cache", "-l", 'kernel.function("vfs_read")', env=home))
    assert entry.stat().st_mtime_ns > written
    (t.folder / "tapwright/cache/cache_mb_limit").write_text("0")
    expect(t.stap("--clean-cache", env=home))
    assert not entry.exists()


def test_interactive(t):
    typed = b'add probe begin { println("one") }\nadd probe end { println("two") }\ndelete 1\nlist\nset -p1\nrun\n'
    output = expect(t.stap("-i", stdin=typed)).stdout
    assert output.startswith('1: probe end { println("two") }\n# parse tree') and "one" not in output


def test_completion(t):
    def complete(program, *words):
        script = f"source {SOURCE}/completion/{program}; COMP_WORDS=({quote(program, *words)}); " \
                 f'COMP_CWORD={len(words)}; _tapwright_{program} {program}; echo "${{COMPREPLY[@]}}"'
        return expect(t.run("bash", "-c", script)).stdout

    assert complete("stap", "--skip") == "--skip-badvars\n"
    assert complete("stap", "-l", "onesh") == "oneshot\n"
    assert complete("staprun", "--vers") == "--version\n"


def test_extra_scripts_and_unread_globals(t):
    module = t.module("--no-global-var-display", "-E", "global n, unread probe begin(-1) { n = 7; unread = 1 }",
                      "-e", "probe oneshot { println(n) }")
    expect((yield quote("staprun", module)), "7\n")


def test_timing_and_monitor(t):
    module = t.module("--monitor", "-e", "global n, a probe timer.ms(10) { if (n < 3) a[n++] = 1 } "
                      "probe timer.ms(1500) { exit() } probe end { println(n, a[0]) }")
    output = expect((yield quote("staprun", module))).stdout
    during, after = output.split("31\n----- probe hit report:\n")
    assert "after 1 s:\nn=3\na has 3 elements\n" in during
    assert re.search(r"^timer.ms\(1500\), \(<input>:1:58\), hits: 1, cycles: (\d+)min/\1avg/\1max", after, re.M), output


def test_monitor_keys(t):
    module = t.module("--monitor=100", "-e", """
        global n = 5, a, ticks
        probe begin { n = 6; a[1] = 1 }
        probe procfs("tick").write { ticks++ }
        probe procfs("show").read { $value = sprintln(n, 1 in a, ticks) }""", name="keys")
    (t.folder / "press").write_text("""
        cd /proc/systemtap/keys
        press() { for key; do printf "$key" > __stdin; done; echo > tick; }
        press; cat show; press p; press r; cat show; press c; cat show; press t 8 '\\n' s; cat show""")
    result = yield f"staprun {module} -o log -c 'sh press' < /dev/null && cat log && echo q | staprun {module} -o log"
    assert re.fullmatch(r"611\n612\n501\n501\n.*index of a probe.*\n-+ sorting by hits\n-+ probe hit report:\n"
                        r".*show.*hits: 4,.*\n.*tick.*hits: 3,.*index: 8, off\nbegin, .*hits: 1,.*\n",
                        expect(result).stdout), result


def test_monitor_hides_its_reports(t):
    module = t.module("--monitor", "-e", """
        probe procfs("say").write { print($value) }
        probe timer.s(100) { exit() }""", name="hiding")
    phases = "cd /proc/systemtap/hiding; for phase in hidden shown; do printf x >__stdin; " \
             "echo $phase >say; sleep 1.5; done"
    hidden, shown = expect((yield quote("staprun", module, "-c", phases))).stdout.split("hidden\n")[1].split("shown\n")
    assert not hidden and "----- after" in shown, (hidden, shown)


def test_suppressed_errors(t):
    module = t.module("--suppress-handler-errors", "-e",
                      "global n probe timer.ms(1) { if (++n == 4) exit() else println(6 / (n - 2)) }")
    expect((yield quote("staprun", module)), "-6\n6\n", 0, r"1 error\(s\) were suppressed")


def test_bad_variables_and_no_time_limits(t):
    module = t.module("--skip-badvars", "-g", "--suppress-time-limits", "-e",
                      "probe oneshot { for (i = 0; i < 100000; i++) ; println(i, $missing) }")
    expect((yield quote("staprun", module)), "1000000\n")


def test_coloured_run_time_messages(t):
    module = t.module("-d", "/bin/sh", "--ldd", "--all-modules", "-e", 'probe oneshot { warn("careful") }')
    expect((yield quote("staprun", "-C", "always", module)), "", 0, "\033\\[1;31mWARNING:\033\\[0m careful")


def test_repeated_warnings_and_a_short_timeout(t):
    module = t.module("-e", "probe begin { for (i = 0; i < 1001; i++) { warn(sprint(i)) warn(sprint(i)) } }")
    result = yield f"staprun --timeout 0.05 {module} && echo again >&2 &&" \
                   f"staprun -v {module} -c 'printenv SYSTEMTAP_VERBOSE'"
    quiet, verbose = expect(result, "1\n").stderr.split("again\n")
    assert quiet.count("WARNING") == 1002 and "1000 repeated" in quiet and verbose.count("WARNING") == 2002


def test_manual_pages_have_every_option(t):
    for program, page in ("stap", "stap.1"), ("staprun", "staprun.8"), ("stap-vm", "stap-vm.1"):
        manual = (SOURCE / "doc/man" / page).read_text().replace("\\-", "-")
        for option in re.findall(r"(?:^  |, )(--?[A-Za-z][a-z-]*)", expect(t.run(program, "-h")).stdout, re.M):
            assert re.search(f"^\\.B.* \"?{option}\\b", manual, re.M), f"{page} lacks {option}"


@options(slow=True, in_matrix=True)
def test_flight_recorder_from_stap(t):
    script = 'probe begin { println("begin") } probe end { println("end") }'
    t.stap("-p4", "-e", script, env={"SYSTEMTAP_DIR": str(t.folder)})
    start = quote("stap", "-F", "-s", "2", "-m", "flying", "-e", script)
    result = yield f"SYSTEMTAP_DIR={t.folder} {start} >&2 && grep -c ^flying /proc/modules && " \
                   "staprun -A flying --timeout 0.2"
    expect(result, "1\nbegin\nend\n")
