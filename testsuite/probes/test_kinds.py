# SPDX-License-Identifier: GPL-2.0-or-later
"""What a probe is does not depend on how its name reads, or on how much of that fits in a string."""
import pathlib

from harness import expect, options, quote

PROGRAM = pathlib.Path(__file__).parent / "data/kinds.c"


@options(sample=True)
def test_with_short_strings_and_a_misleading_path(t):
    program = t.compile(PROGRAM, "-O0", name="a).return.mark(b")
    module = t.module("-DMAXSTRINGLEN=16", "-e", f"""
        @define show %( if (pid() == target()) printdln(" ", probe_type(), is_return(), pnlabel()) %)
        probe kernel.function("__{{x64,arm64}}_sys_getppid").{{call,return}} {{ @show }}
        probe kernel.function("__{{x64,arm64}}_sys_getppid").return {{
            if (pid() == target()) printdln(" ", probemod(), probefunc() != ppfunc())
        }}
        probe kernel.trace("sys_enter") {{ if ($id == syscall_num("getppid")) @show }}
        probe process("{program}").function("step").{{call,return,label("done")}} {{ @show }}
        probe process("{program}").function("step").{{call,return}} {{
            try {{ println(returnval()) }} catch {{ println("no result") }}
        }}
        probe end {{ println(probe_type()) }}""")
    expect((yield quote("staprun", module, "-c", quote(program))),
           "kernel_tracepoi 0 \nkprobe 0 \nkretprobe 1 \nkernel 1\n"
           "uprobe 0 \nno result\nuprobe 0 done\nuretprobe 1 \n42\nbegin_end\n")


@options(sample=True)
def test_each_family_has_its_type(t):
    module = t.module("-DMAXSTRINGLEN=16", "-e", """
        global seen
        probe timer.ms(1), timer.jiffies(1), timer.profile, perf.sw.page_faults.sample(1), process.end,
              syscall.exit_group, syscall.execve.return, procfs("p").read { seen[probe_type(), is_return()] = 1 }
        probe end { foreach ([type+, returns] in seen) println(type, " ", returns) }""", name="kinds")
    expect((yield quote("staprun", module, "-c", "cat /proc/systemtap/kinds/p; sleep 0.1")),
           "hrtimer 0\nkprobe 0\nkretprobe 1\nperf 0\nprocfs 0\nprofile_timer 0\ntimer 0\nutrace 0\n")


def test_the_program_of_a_command_is_read_as_the_shell_would(t):
    program = t.compile(PROGRAM, name="two words")
    for command in ("'./two words' a", "./two\\ words", '"$PLACE/two words">out', "A=b './two words' | cat",
                    "'./two words' $(true); ls"):
        for point in 'process.function("main")', "perf.sw.page_faults.process":
            result = t.stap("-p3", "-c", command, "-e", f"probe {point} {{ println(1) }}",
                            env={"PLACE": str(t.folder)})
            assert f'"{program}"' in expect(result).stdout, (command, point)
