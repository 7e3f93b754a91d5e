# SPDX-License-Identifier: GPL-2.0-or-later
"""Hundreds of entry and return probes on Debian's own programs, against callgrind's and gdb's counts."""
import collections
import pathlib
import random
import re

from harness import expect, options, quote

FUNCTIONS_MAX = 400
CALLS_MAX = 1500  # of one function, since each takes three traps in an emulator
NEVER_RETURNING_MAX = 6  # calls that are in progress when the program ends
on_request = options(x86_only=True, on_request=True, timeout=1800)
BARE = "/usr/bin/env -i LD_PRELOAD= PYTHONHASHSEED=0 GOMAXPROCS=1 GOGC=off"


def functions_of(t, file):
    """By address. One with several names is known by any."""
    symbols = expect(t.run("nm", "--defined-only", *["-D"] * ("gofmt" not in file.name), file)).stdout
    return {int(address, 16): name for address, name in re.findall(r"^(\w+) [TW] ([\w./(*)]+)(?:@.*)?$", symbols, re.M)}


def callgrind_counts(t, file, job):
    """The job has {} before the command that is counted."""
    names, counts = functions_of(t, file), collections.Counter()
    lowest_page = random.randrange(10000, 20000)
    valgrind = f"{BARE} /usr/bin/valgrind.bin -q --tool=callgrind --dump-instr=yes --compress-pos=no " \
               f"--compress-strings=no --callgrind-out-file=calls --aspace-minaddr={lowest_page:#x}000"
    output = expect(t.run("sh", "-ec", job.replace("{}", valgrind))).stdout
    own = called = None
    for line in (t.folder / "calls").read_text().splitlines():
        key, _, value = line.partition("=")
        if key == "ob":
            own = value
        elif key == "cob":
            called = value
        elif key == "calls":
            count, address = value.split()[:2]
            if pathlib.Path(called or own).resolve() == file and int(address, 16) in names:
                counts[names[int(address, 16)]] += int(count)
            called = None
    return output, counts


def gdb_counts(t, file, job):
    """A function starts again after each call for a larger stack, and if a signal preempts its prologue."""
    names = {address: name for address, name in functions_of(t, file).items() if re.match(r"go/(p|scanner)", name)}
    places = [(address, name, 1) for address, name in names.items()]
    for function in expect(t.run("objdump", "-d", "--no-show-raw-insn", file)).stdout.split("\n\n")[2:]:
        name = names.get(int(function.split()[0], 16))
        places += [(int(call, 16), name, -1) for call in re.findall(r"(\w+):\tcall .*morestack", function) if name]
    (t.folder / "commands").write_text(
        "handle all nostop noprint pass\n" + "".join(f"break *{at}\nignore $bpnum 999999\n" for at, _, _ in places) +
        "run\ninfo breakpoints\n")
    gdb = f"{BARE} GODEBUG=asyncpreemptoff=1 /usr/bin/gdb -q -nx -batch -x commands --args"
    report = expect(t.run("sh", "-ec", job.replace("{}", gdb)))
    counts = collections.Counter()
    for number, count in re.findall(r"^(\d+) +breakpoint.*\n\s+breakpoint already hit (\d+)", report.stdout, re.M):
        _, name, sign = places[int(number) - 1]
        counts[name] += sign * int(count)
    return expect(t.run("sh", "-ec", job.replace("{}", BARE))).stdout, counts


def compare(t, file, job, oracle=callgrind_counts, least=100, wanted="", by_gdb=()):
    """Functions whose counts differ between two of the oracle's runs depend on time or on addresses.

    Those in by_gdb depend on the machine, so gdb counts them in the guest.
    """
    file = pathlib.Path(file).resolve()
    output, counts = oracle(t, file, job)
    _, again = oracle(t, file, job)
    counts = dict([(name, count) for name, count in counts.items()
                   if count == again.get(name) and count <= CALLS_MAX and re.search(wanted, name)][:FUNCTIONS_MAX])
    assert len(counts) >= least, counts
    points = [f'process("{file}").function("{name}")' for name in counts]
    (t.folder / "count.stp").write_text(f"""global calls, returns
        probe {", ".join(point + ".call" for point in points)} {{ calls[ppfunc()]++ }}
        probe {", ".join(point + ".return" for point in points)} {{ returns[@entry(ppfunc())]++ }}
        probe end {{ foreach (name in calls) printdln(" ", name, calls[name], returns[name]) }}""")
    (t.folder / "job").write_text(job.replace("{}", BARE))
    breaks = [word for name in by_gdb for word in ("-ex", f"break *{name}", "-ex", "ignore $bpnum 999999")]
    gdb = quote("/usr/bin/gdb", "-q", "-nx", "-batch", *breaks, "-ex", "run", "-ex", "info breakpoints", "--args")
    (t.folder / "debug").write_text(job.replace("{}", f"{BARE} {gdb}") if by_gdb else "")
    result = expect((yield f"sh debug >hits; staprun {t.module('-w', 'count.stp')} -c 'sh -e job >output'"))
    hits = re.findall(r"already hit (\d+)", (t.folder / "hits").read_text())
    assert len(hits) == len(by_gdb)
    counts.update(zip(by_gdb, map(int, hits)))
    assert (t.folder / "output").read_text() == output
    found = {name: (int(calls), int(returns)) for name, calls, returns in map(str.split, result.stdout.splitlines())}
    wrong = {name: (count, found.get(name)) for name, count in counts.items() if found.get(name, (0,))[0] != count}
    assert not wrong, f"of {len(counts)}: {wrong}"
    unreturned = {name: calls - returns for name, (calls, returns) in found.items() if calls != returns}
    assert all(count > 0 for count in unreturned.values()), (unreturned, result.stderr)
    assert sum(unreturned.values()) <= NEVER_RETURNING_MAX, unreturned
    assert "skipped" not in result.stderr, result.stderr
    print(f"{file.name}: {len(counts)} functions, {sum(counts.values())} calls; not returned: {unreturned}")


@on_request
def test_python(t):
    (t.folder / "job.py").write_text("""def walk(n):
    if n % 7 == 6:
        raise ValueError(n)
    return sorted({str(i): [i] * 3 for i in range(n)}.items(), key=lambda item: item[1][::-1])
for n in range(30):
    try:
        print(repr(walk(n)).encode().hex()[-20:], f"{n / 3:.2f}")
    except ValueError as error:
        print(error)
""")
    yield from compare(t, "/usr/bin/python3", "{} /usr/bin/python3 -SP - <job.py 2>&1 | cat",
                       wanted="^_?Py(Object|Number|Sequence|Dict|List|Tuple|Long|Float|Bytes|Err|Iter|Slice|Type|Set)_",
                       by_gdb=["PyObject_RichCompare", "PyObject_RichCompareBool"])


@on_request
def test_redis(t):
    """One program is the server and its checkers, and goes by its name."""
    (t.folder / "redis-server").symlink_to("/usr/bin/redis-check-rdb")
    (t.folder / "commands").write_text("".join(
        f"set k{n} {n}\nincrby k{n} 3\nappend k{n} x\nrpush l {n}\nhset h f{n} v\nsadd s {n}\nzadd z {n} m{n}\n"
        f"zrange z 0 2\nlrange l 0 1\nxadd x {n + 1} a b\nsetbit b {n} 1\npfadd p {n}\nincr l\nsort l desc limit 0 1\n"
        f"eval 'return redis.call(\"get\", \"k{n}\")' 0\nhgetall h\nsinter s s\ndel k{n}\n" for n in range(12)))
    job = """socket=$(mktemp -u); {} ./redis-server --port 0 --unixsocket $socket --save '' >/dev/null &
        until [ -S $socket ]; do sleep 0.2; done
        redis-cli -s $socket <commands; redis-cli -s $socket shutdown nosave; wait"""
    wanted = "Command$|^(addReply|hashType|setType|zzl|zset|listType|stream|lookupKey|db[A-Z]|hll|lua[A-Z])"
    yield from compare(t, "/usr/bin/redis-check-rdb", job, wanted=wanted)


@on_request
def test_apt(t):
    (t.folder / "status").write_text("".join(
        f"Package: p{n}\nStatus: install ok installed\nVersion: 1.{n}\nArchitecture: amd64\n"
        f"Depends: p{n // 2} (>= 1.0) | q{n}\nDescription: number {n}\n\n" for n in range(20)))
    (t.folder / "apt.conf").write_text('Dir "./"; Dir::State::status "./status"; Dir::Cache "";\n'
                                       'APT::Architectures { "amd64"; };\n')
    library, = pathlib.Path("/usr/lib/x86_64-linux-gnu").glob("libapt-pkg.so.?.?")
    yield from compare(t, library, "{} /usr/bin/apt-cache -c apt.conf showpkg p3 p8 'p1.*' 2>/dev/null")


@on_request
def test_rustc(t):
    (t.folder / "bad.rs").write_text("fn main() { let x: u8 = 256 + y; }\n")
    library, = pathlib.Path("/usr/lib/x86_64-linux-gnu").glob("libstd-*.so")
    yield from compare(t, library, "! {} /usr/bin/rustc --emit=metadata bad.rs 2>&1", least=50)


@on_request
def test_gofmt(t):
    """Debian strips its own, so this is built from Debian's source of it."""
    expect(t.run("go", "build", "-o", "gofmt", "cmd/gofmt"))
    yield from compare(t, t.folder / "gofmt", f"{{}} ./gofmt -s {pathlib.Path(__file__).parent}/data/gopher.go",
                       oracle=gdb_counts)
