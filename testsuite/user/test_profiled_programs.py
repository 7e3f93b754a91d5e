# SPDX-License-Identifier: GPL-2.0-or-later
"""The profile example on Debian's own programs, while perf samples the same run."""
import collections
import functools
import math
import pathlib
import re

from harness import expect, options, quote

HERTZ = 249
on_request = options(x86_only=True, on_request=True, timeout=1800)
# Go leaves a goroutine's stack for the thread's own in mcall and morestack, and comes back by a jump.
FIRST_FRAMES = re.compile(r"[^;]*;([^;]*;__libc_start_main|\w*clone3?|\[ld-linux[^;]*|"
                          r"runtime\.(goexit|mstart|rt0_go|clone|mcall|morestack))(;|$)")


def compare(t, file, threads, command, beside="true", name_at=None):
    """`file` is a pattern for the code whose functions are compared, and `threads` for the threads' names."""
    job = f"""({beside}) >/dev/null &
        perf record -q -N -B -e cpu-clock -F {HERTZ} -o /tmp/perf.data -- {command} >/dev/null && wait"""
    result = expect((yield quote("staprun", t.module("--example", "profile"), "-o", "ours", "-c", job) +
                     " && perf script -i /tmp/perf.data -F comm,ip,sym,dso >theirs && rm /tmp/perf*"))
    ours, theirs, whole, compared = collections.Counter(), collections.Counter(), 0, set()
    for stack, count in re.findall(rf"^((?:{threads});.*) (\d+)$", (t.folder / "ours").read_text(), re.M):
        ours[re.sub(r"(;[^;]* \([^;]*:\d+\))+$", "", stack).rsplit(";", 1)[1]] += int(count)  # perf has no Python
        whole += int(count) * bool(FIRST_FRAMES.match(stack))
    for address, name, place in re.findall(rf"^ *(?:{threads}) +(\w+) (.*) \((.*)\)$",
                                           (t.folder / "theirs").read_text(), re.M):
        name = name_at(address) if name_at and re.search(file, place) else name
        theirs[name] += 1
        if re.search(file, place) and name != "[unknown]" and not name.endswith("@plt"):
            compared.add(name)
    our_total, their_total = sum(ours.values()), sum(theirs.values())
    top = [(name, ours[name], count) for name, count in theirs.most_common() if name in compared][:5]
    print(f"{our_total} samples to perf's {their_total}, {100 * whole / our_total:.2f}% whole; {top}")
    assert all("stack(s) were cut short" in line for line in result.stderr.splitlines()), result
    assert their_total > 500 and our_total > 0.93 * their_total and whole >= 0.99 * our_total and len(top) == 5
    for name, our_count, their_count in top:
        assert abs(our_count * their_total / our_total - their_count) <= 3.5 * math.sqrt(our_count + their_count), name
    return (t.folder / "ours").read_text()


@on_request
def test_redis(t):
    yield from compare(t, "redis", "redis-server", "redis-server --port 0 --unixsocket /tmp/redis --save ''", """
        until [ -S /tmp/redis ]; do sleep 0.1; done
        redis-benchmark -s /tmp/redis -n 20000 -P 64 -r 100000 -t set,get,zadd; redis-cli -s /tmp/redis shutdown""")


@on_request
def test_clang(t):
    (t.folder / "unit.cc").write_text("#include <vector>\nvoid add(std::vector<int> &v) { v.push_back(1); }")
    (t.folder / "job").write_text("exec clang -O2 -c unit.cc -o /dev/null")  # so its files are not read ahead
    yield from compare(t, "libclang|libLLVM", "clang[^; ]*", "sh job")


@on_request
def test_python(t):
    ours = yield from compare(t, "python3", "python3", "/usr/bin/python3 -m tokenize " +
                              str(min(pathlib.Path("/usr/lib").glob("python3.*/argparse.py"))))
    assert re.search(r";main \(\S*/tokenize\.py:\d+\);", ours)


@on_request
def test_node(t):
    (t.folder / "work.js").write_text("""
        function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }
        function mix(n) { let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) % 1000003; return s }
        for (const until = Date.now() + 6000; Date.now() < until;)
            JSON.parse(JSON.stringify(Array(300).fill([fibonacci(20), `${mix(20000)}`])))""")
    ours = yield from compare(t, r"perf-\d+\.map|libnode", "node", "node --perf-basic-prof --no-logfile-per-isolate "
                              "--logfile=/dev/null work.js")
    assert re.search(r";[^;]*fibonacci [^;]*work\.js:2[^;]*;[^;]*fibonacci ", ours)


@on_request
def test_gofmt(t):
    root = pathlib.Path(expect(t.run("go", "env", "GOROOT")).stdout.strip())

    @functools.cache
    def name_at(address):
        """It is stripped, so perf has no names."""
        return expect(t.run("go", "tool", "addr2line", root / "bin/gofmt", stdin=address.encode())).stdout.split()[0]

    yield from compare(t, "gofmt", "gofmt", f"{root}/bin/gofmt -l {root}/src/go/types/[a-e]*.go", name_at=name_at)
