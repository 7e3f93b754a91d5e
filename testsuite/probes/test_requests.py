# SPDX-License-Identifier: GPL-2.0-or-later
"""procfs and input probes."""
from harness.tools import expect, quote

SCRIPT = r"""
global text = "start\n"
probe procfs.read { $value = text }
probe procfs.write { text = $value; printf("wrote %d\n", strlen($value)) }
probe procfs("a/b/long").read.maxsize(2001) { for (i = 0; i < 1000; i++) $value .= sprintf("%d\n", i % 10) }
probe procfs("a/cut").umask(0027).read.maxsize(4) { $value = "abcdef" }
probe input.char { if (char == "q") println("a q") }
probe input.line { printf("[%s]", line); if (line == "end\n") exit() }
"""


def test_procfs_and_input(t):
    module = t.module("-DMAXSTRINGLEN=16", "-e", SCRIPT, name="requests")
    (t.folder / "use").write_text("""
        cd /proc/systemtap/requests
        stat -c '%a %n' command a/b/long a/cut
        cat command
        echo 0123456789abcdefgh > command
        cat command
        wc -c < a/b/long
        cat a/cut""")
    result = yield f"""
        {quote("staprun", module, "-o", "log", "-c", "sh use")} < /dev/null && echo && cat log &&
        printf 'q\\na line that is too long\\nend\\n' | {quote("staprun", module)} && ls /proc/systemtap"""
    expect(result, "600 command\n400 a/b/long\n440 a/cut\nstart\nfgh\n2000\nabc\nwrote 15\nwrote 4\n"
           "a q\n[q\n][a line that is ][end\n]", stderr=r"1 read\(s\) of procfs file a/cut were cut at 3 bytes")


def test_bad_procfs_probes(t):
    for script, message in [
            ('procfs("../x").read {}', "single slashes"),
            ('procfs("/x").read {}', "single slashes"),
            ('procfs("x").read, procfs("x/y").read {}', "both a file and a folder"),
            (f'procfs("{"x" * 256}").read {{}}', "at most 255"),
            ("procfs.read.maxsize(67108865) {}", "from 1 to 67108864"),
            ('procfs.write { $value = "x" }', "only in a procfs .read")]:
        expect(t.stap("-p2", "-e", "probe " + script), status=1, stderr=message)
