# SPDX-License-Identifier: GPL-2.0-or-later
"""stap --vm."""
import os
import signal
import subprocess

from harness import expect, options


def test_input_output_status_and_isolation(t):
    (t.folder / "kept").write_text("host\n")
    command = f"cat; cat kept; echo guest >kept; touch {t.build}/written || echo read-only; ls /sys/class/net; exit 4"
    result = t.run("stap", f"--vm={t.kernel}", "-o", "output", "-c", command,
                   "-e", 'probe end { println("end") }', stdin=b"typed\n")
    expect(result, "", 1, "status 4")
    assert (t.folder / "output").read_text() == "typed\nhost\nread-only\nlo\nend\n"
    assert (t.folder / "kept").read_text() == "host\n"


@options(slow=True, in_matrix=True)
def test_interrupt(t):
    script = 'probe begin { println("begin") } probe end { println("end") }'
    with subprocess.Popen([t.program("stap"), f"--vm={t.kernel}", "-e", script], stdout=subprocess.PIPE,
                          stdin=subprocess.DEVNULL, start_new_session=True) as stap:
        assert stap.stdout.readline() == b"begin\n"
        os.killpg(stap.pid, signal.SIGINT)
        assert stap.stdout.read() == b"end\n"
        assert stap.wait(120) == 0


def test_host_that_cannot_load_suggests_a_guest(t):
    module = t.module("-e", "probe oneshot { println(1) }")
    result = yield f"setpriv --bounding-set=-sys_module staprun {module}"
    expect(result, "", 1, "does not let us load modules.*--vm")
