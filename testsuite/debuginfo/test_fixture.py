# SPDX-License-Identifier: GPL-2.0-or-later
"""DWARF probes and variables, against a module whose values are known from its source."""
import pathlib
import re
import shutil

from harness.tools import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"
KBUILD = """obj-m := twfixture.o
twfixture-y := fixture.o second.o
ccflags-y := -g -w
CFLAGS_fixture.o := -gdwarf-5
CFLAGS_second.o := -gdwarf-4
"""
RUN = "echo 1 >/sys/module/twfixture/parameters/run"
TOOLS = "/run/guest/bin"


def fixture(t):
    return t.kernel_module("twfixture", DATA, KBUILD)


def line(mark, name="fixture.c"):
    return next(number for number, text in enumerate((DATA / name).read_text().splitlines(), 1) if mark in text)


def expand(t, script):
    """M stands for the module, and <mark> for the number of the line with that comment."""
    script = re.sub(r"(\w+\.c):<(.*?)>", lambda found: f"{found[1]}:{line(f'/* {found[2]} */', found[1])}", script)
    return re.sub(r"\bM\.", f'module("{fixture(t)}").', script)


def traced(t, script, *flags, command=RUN):
    module = t.module(*flags, "-e", expand(t, script))
    return f"{TOOLS}/insmod twfixture.ko && {quote('staprun', module, '-c', command)}; " \
           f"status=$?; {TOOLS}/rmmod twfixture; exit $status"


def refused(t, script, *patterns, flags=(), env=None):
    expect(t.stap("-p2", *flags, "-e", expand(t, script), env=env), status=1, stderr=patterns)


@options(stock_only=True)
def test_variables(t):
    expect((yield traced(t, r'''
        probe M.function("take_record") {
            if (@enumname($record->mood) != "GLOOMY" || @enumname(40, "enum mood") != "MERRY") println("misnamed")
            printdln(" ", $record->tiny, $record->level, $record->mood, $record->low, $record->middle, $record->wide)
            printdln(" ", $record->as_signed, $record->as_unsigned, $record->pair->second, $record->next->tiny)
            row = 1
            printdln(" ", $record->grid[row][1], $rows[1][2], kernel_string($record->label), $record->text[1])
            pair = &$record->pair
            printdln(" ", pair->first, &$record->link == $link, @offsetof("struct record", pair->second),
                     @container_of($link, "struct record", link)->level, @cast(pair, "pair")->second)
            printdln(" ", $record->pair$, $record->label$, $record->text$, $record->grid$$, @cast(8, "pair")$)
            println(substr($record$, 0, 111))
            printdln(" ", $hidden, @var("hidden@second.c"), $fixture_head->level, @var("tail")->text$,
                     &@var("fixture_head") == $record, @defined($nothing))
        }
        probe M.function("take_record").return { printdln(" ", $return, $$return, @entry($record->tiny)) }
        probe M.function("take_many") { println($$parms$); println($$parms) }
        probe M.function("take_many").return { printdln(" ", $return$, $late->second) }
        probe M.statement("compute@fixture.c:<derived>") {
            printdln(" ", $constant, $sum, $larger, $quotient, $split$, $stacked)
        }
        probe M.statement("forget@fixture.c:<forgotten>") { printdln(" ", $argument, $$locals) }
        probe M.function("cloned") { printdln(" ", ppfunc(), $factor, $extra) }
        probe M.statement("twin@second.c:<late>") { printdln(" ", $other, $kept, $bits$, $hidden) }
        ''')), f'''-5 65000 -3 -2 300 -5000000000
-1 4294967295 -22 9
-5 6 a"b {ord("e")}
11 1 32 65000 -22
{{.first=11, .second=-22}} "a\\"b" "head" [[1, ...], ...] ERROR
{{.tiny=-5, .level=65000, .mood=-3, .low=-2, .middle=300, .wide=-5000000000, <union>={{...}}, .pair={{...}}, .grid=[
100 200 65000 "tail" 1 0
-7 return=0xfffffffffffffff9 -5
a=-1 pair={{.first=2, .second=3}} c=4000000000 d=5 late={{.first=6, .second=7}} e=-8 f=9
a=0xffffffffffffffff pair={{...}} c=0xee6b2800 d=0x5 late={{...}} e=0xfffffffffffffff8 f=0x9
{{.first=4000000005, .second=9}} 7
-42 42 30 {(2 ** 64 - 30) // 12} {{.first=30, .second=77}} 1234
20 lost=? kept=0x2a
cloned 3 4
cloned 3 5
2 202 {{.low=3, .high=-1000}} 201
''')


def test_points(t):
    expect((yield traced(t, f'''
        probe M.function("inlined").inline {{ println("inlined ", $amount) }}
        probe M.statement("*@fixture.c:{line("after a blank line") - 1}").nearest {{ println("nearest ", $answer) }}
        probe M.statement("forget@fixture.c+2-3") {{ println(ppfunc()) }}
        probe M.function("search").label("*") {{ println(pp() =~ "label..again..$" ? "again " : "found ", $slot) }}
        probe M.function("top").callees(2) {{ println("below top: ", ppfunc(), " ", $depth) }}
        probe M.function("middle").callee("leaf").return {{ println("leaf gave middle ", $return) }}
        probe M.function("twin") {{ println("twin ", $$parms =~ "^value=0x1$", $$parms =~ "^other=0x2 ") }}
        probe M.function("*@second.c").exported {{ println("exported ", ppfunc()) }}
        probe kprobe.module("twfixture").function("change").return {{ println("changed") }}
        ''')), '''inlined 30
inlined 12
nearest 86
forget
forget
again 0
again 1
again 2
found 2
below top: middle 11
below top: leaf 12
leaf gave middle 12
leaf gave middle 21
twin 10
exported fixture_second
twin 01
changed
''')


@options(x86_only=True)
def test_writes(t):
    result = yield traced(t, '''
        probe M.function("change") {
            printdln(" ", $amount++, $amount *= 500, $record->low = 3, $record->middle -= 100)
            $record->grid[1][2] = -20000
            printdln(" ", $record->low, $record->middle, $record->wide, $record->mood, $record->grid[1][1])
            printdln(" ", @kderef(2, &$record->level), @kregister(4) == $record)
            try { $record->text[0] = 0 } catch (error) { println(substr(error, 0, 11)) }
        }
        probe M.function("change").return { println($return); $return = 7 }
        ''', "-g", command=f"{RUN}; cat /sys/module/twfixture/parameters/result >result")
    expect(result, "1 1000 3 200\n3 200 -5000000000 -3 -5\n65000 1\nwrite fault\n-18797\n")
    assert (t.folder / "result").read_text() == "7\n"


def test_deep_calls(t):
    """Each call of descend is in progress at once, so only KRETACTIVE of them have their return followed."""
    result = expect((yield traced(t, """
        probe M.function("descend").callees(3) { if (ppfunc() == "leaf") println("once") }
        probe M.function("run").callees(7) { if (ppfunc() == "leaf" && !@choose_defined($depth, 1)) println("deep") }
        probe M.function("descend").return { println($return) }""", "-DKRETACTIVE=2")),
                    stderr=r"4 probe hit\(s\) were skipped")
    assert sorted(result.stdout.split()) == ["4", "5", "deep", "once"], result


def test_any_caller(t):
    expect((yield traced(t, 'probe M.function("middle").callee("leaf") { println($depth) }', "-DSTAP_CALLEE_MATCHALL")),
           "12\n21\n30\n0\n")


def test_source_lines(t):
    result = expect((yield traced(t, """
        probe M.statement("forget@fixture.c:<forgotten>") { printdln(" ", symfile(addr()), symline(addr())) }
        probe M.function("middle") { if ($depth == 11) { print_backtrace_fileline(); println(symfileline(8)) } }""")))
    place = rf"\+0x\w+/0x\w+ at \S*fixture.c:{line('return middle(')} \[twfixture\]\n"
    assert re.fullmatch(rf"\S*fixture.c {line('/* forgotten')}\n.* : middle\+.*\n 0x\w+ : top{place}( 0x.*\n)+0x8\n",
                        result.stdout), result


@options(each_kernel=True)
def test_module_comes_and_goes(t):
    module = t.module("-e", expand(t, '''
        probe M.function("fixture_start") { println(ppfunc()) }
        probe M.function("twin@fixture.c").return { printdln(" ", $return, $hidden) }
        probe begin { try { println(@var("fixture_head", "twfixture")->level) } catch (error) { println(error) } }
        '''))
    cycle = f"{TOOLS}/insmod twfixture.ko; {RUN}; {TOOLS}/rmmod twfixture"
    expect((yield quote("staprun", module, "-c", f"{cycle}; {cycle}")),
           "module twfixture is not loaded\n" + 2 * "fixture_start\n101 101\n")


@options(each_kernel=True, x86_only=True)
def test_a_modules_entries_share_the_kernels_ftrace_batch(t):
    """The module moves each time, and leaves the filter as it found it. Alone, its leaving empties the filter."""
    probes = 'global n probe M.function("{top,middle}").call { n[ppfunc()]++ } ' \
             'probe end { foreach (name+ in n) println(name, " ", n[name]) }'
    alone = t.module("-e", expand(t, probes))
    beside = t.module("-e", expand(t, probes + 'probe kernel.function("__x64_sys_delete_module") { n["rmmod"]++ }'))
    (t.folder / "cycles").write_text(f"""
        hooks() {{
            echo $(grep -c '^[a-z_]' /sys/kernel/tracing/enabled_functions) $(wc -l </sys/kernel/debug/kprobes/list)
        }}
        for round in 1 2 3 4 5 6 7 8 9; do
            [ -e /sys/module/twfixture ] || {TOOLS}/insmod twfixture.ko
            {RUN}; [ $round -gt 2 ] || hooks; {TOOLS}/rmmod twfixture
        done
        hooks""")
    result = yield f"{TOOLS}/insmod twfixture.ko && staprun {alone} -c 'sh cycles' && staprun {beside} -c 'sh cycles'"
    expect(result, "2 0\n2 0\n0 0\nmiddle 18\ntop 9\n" "3 0\n3 0\n1 0\nmiddle 18\nrmmod 9\ntop 9\n")


@options(x86_only=True)
def test_last_function_is_harmless(t):
    """The kernel's decoder may read past a module's last function. The harness checks the log."""
    script = 'probe M.function("fixture_stop"), M.function("top") { println(ppfunc()) }'
    result = expect((yield traced(t, script)), "top\n")
    # Only there does a module's code end at an unmapped page. With KASAN or LTO, other code comes last.
    is_last = not t.has_option("KASAN") and not t.has_option("LTO")
    assert ("is left out" in result.stderr) == (t.series() == (6, 12) and is_last), result


def with_other_build_id(path, copy):
    image = bytearray(path.read_bytes())
    image[image.index(b"\x14\0\0\0\3\0\0\0GNU\0") + 16] ^= 1
    copy.write_bytes(image)


def test_other_build_is_refused(t):
    command = traced(t, 'probe M.function("leaf") { println("wrong") }')
    with_other_build_id(t.folder / "twfixture.ko", t.folder / "twfixture.ko")
    expect((yield command), "", status=1, stderr="module twfixture is not the build")


def test_debuginfo_is_found_by_build_id(t):
    module = fixture(t)
    build_id = re.search(r"Build ID: (\w+)", t.run("readelf", "-n", module).stdout)[1]
    local = t.folder / f"debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"
    served = t.folder / f"server/buildid/{build_id}/debuginfo"
    for path in local, served:
        path.parent.mkdir(parents=True)
        shutil.copy(module, path)
    expect(t.run("strip", "-g", module))
    point = f'module("{module}").function("leaf@fixture.c")'
    nowhere = {"DEBUGINFOD_URLS": "", "DEBUGINFOD_CACHE_PATH": str(t.folder / "downloads")}
    folder = {**nowhere, "SYSTEMTAP_DEBUGINFO_PATH": str(t.folder / "debug")}
    expect(t.stap("-L", point, env=nowhere), "", 1, "needs DWARF.*build it with -g")
    for env in folder, {**nowhere, "DEBUGINFOD_URLS": f"file://{t.folder}/server"}:
        listing = expect(t.stap("-L", point, env=env)).stdout
        long = "long" if t.has_option("CC_IS_CLANG") else "long int"
        assert listing.endswith(f'fixture.c:{line("long leaf(")}") $depth:{long}\n'), listing
    with_other_build_id(served, local)
    expect(t.stap("-L", point, env=folder), "", 1, "is of another build")


@options(each_kernel=True, gcc_only=True)
def test_explanations(t):
    refused(t, 'probe M.statement("forget@fixture.c:<forgotten>") { println($lost) }',
            r"\$lost cannot be read at .*optimised out", rf"at these lines of .*fixture.c: {line('still there')}\n")
    refused(t, 'probe M.function("inlined").return {}', "inlined everywhere.*.inline")
    refused(t, 'probe M.function("leaf").inline {}', "not inlined anywhere")
    refused(t, 'probe M.function("leaf").exported {}', "is static")
    refused(t, 'probe M.function("serach") {}', "module twfixture has no function 'serach'", "did you mean 'search'")
    refused(t, 'probe M.function("leaf@second.c") {}', "'leaf' is in .*fixture.c")
    refused(t, 'probe M.function("search").label("lost") {}', "no label 'lost'")
    refused(t, 'probe M.function("top").callees(17) {}', "from 1 to 16")
    refused(t, 'probe M.statement("leaf@fixture.c:x") {}', "'x' is not a line")
    refused(t, f'probe M.statement("compute@fixture.c:{line("after a blank line") - 1}") {{}}',
            f"add .nearest.*{line('after a blank line')}")
    refused(t, 'probe M.function("leaf") { $depth = 1 }', "needs guru mode")
    refused(t, 'probe M.function("leaf").return { $depth = 1 }', "only a copy", flags=["-g"])
    refused(t, 'probe M.statement("compute@fixture.c:<derived>") { $constant = 1 }', "cannot be written", flags=["-g"])
    refused(t, 'probe M.function("leaf") { println(&$depth) }', "not in memory")
    refused(t, 'probe M.function("leaf") {} probe begin { println(@var("hidden", "twfixture")) }', "2 files have one")
    refused(t, 'probe M.function("leaf@fixture.c") {}', "--debuginfo=btf rules it out", flags=["--debuginfo=btf"])


@options(gcc_only=True)
def test_addresses(t):
    symbols = expect(t.run("nm", fixture(t))).stdout
    address = int(re.search(r"(\w+) t search\n", symbols)[1], 16)
    for point in f"function({address + 1})", f"statement({address})", f"statement({address + 1}).nearest":
        assert " $wanted:int" in expect(t.stap("-L", expand(t, f"M.{point}"))).stdout
    refused(t, f"probe M.statement({address + 1}) {{}}", "no statement starts at")
