# SPDX-License-Identifier: GPL-2.0-or-later
"""However a script ends, the right probes run, all its output arrives, and its module goes."""
from harness import expect, quote

FRAME = 'probe begin { println("begin") } probe end { println("end") } probe error { println("error") }\n'


def test_exit(t):
    module = t.module("-e", FRAME + 'probe timer.ms(5) { println("tick"); exit() }')
    expect((yield quote("staprun", module)), "begin\ntick\nend\n")


def test_signal_timeout_command_and_target(t):
    module = t.module("-e", FRAME)
    result = yield f"""
        for signal in INT TERM HUP; do
            staprun {module} -o /tmp/$signal & until [ -s /tmp/$signal ]; do sleep 0.05; done
            kill -$signal $!; wait $!; echo $signal $? $(cat /tmp/$signal)
        done
        echo timeout $(staprun {module} --timeout 1)
        echo command $(staprun {module} -c true)
        sleep 2 & echo target $(staprun {module} -x $!)"""
    expect(result, "INT 0 begin end\nTERM 0 begin end\nHUP 0 begin end\n"
           "timeout begin end\ncommand begin end\ntarget begin end\n")


def test_failing_command(t):
    expect((yield quote("staprun", t.module("-e", FRAME), "-c", "exit 3")), "begin\nend\n", 1, "status 3")


def failure(body, column, message):
    def test(t):
        (t.folder / "bad.stp").write_text(FRAME + f"probe timer.ms(1) {{ {body} }}\n"
                                          "function deeper(n) { return deeper(n + 1) + 1 }\nglobal zero = 0\n")
        line = 3 if "deeper" in body else 2
        result = yield quote("staprun", t.module("bad.stp"))
        expect(result, "begin\nerror\n", 1,
               f"ERROR: {message}.* at bad.stp:{line}:{column}( \\(called from .*\\))? in probe timer")
    return test


test_division_by_zero = failure("println(1 / zero)", 31, "division by 0")
test_bad_pointer = failure('println(@cast(zero + 8, "task_struct")->pid)', 61, "read fault")
test_noncanonical_pointer = failure("println(kernel_long(1 << 50))", 29, "read fault")
test_endless_loop = failure("while (1) ;", 21, "MAXACTION exceeded")
test_runaway_recursion = failure("println(deeper(0))", 29, "MAXNESTING exceeded")


def test_recursion_stops_before_the_stack_ends(t):
    module = t.module("-DMAXNESTING=100000", "-DMAXACTION=10000000", "-e",
                      "function f(n) { return f(n + 1) + 1 } probe timer.ms(1) { println(f(0)) }")
    expect((yield quote("staprun", module)), "", 1, "stack has no room")


def test_end_probe_output_larger_than_the_buffer(t):
    module = t.module("-DMAXACTION=1000000", "-e",
                      'probe oneshot {} probe end { for (i = 0; i < 30000; i++) printf("%d %s\\n", i, "%s") }'
                      .replace('"%s")', '"' + "x" * 100 + '")'))
    result = yield f"staprun {module} -o /tmp/big && wc -l </tmp/big && tail -1 /tmp/big"
    expect(result, f"30000\n29999 {'x' * 100}\n")


def test_full_disk_and_closed_pipe(t):
    module = t.module("-e", 'probe timer.ms(1) { println("tick") }')
    result = yield f"staprun {module} | head -1; staprun {module} -o /dev/full"
    expect(result, "tick\n", 1, "No space left")
