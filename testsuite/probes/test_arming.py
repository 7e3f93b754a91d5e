# SPDX-License-Identifier: GPL-2.0-or-later
"""A probe whose condition is false has no hook in the kernel."""
import pathlib

from harness import expect, options, quote

HAMMER = pathlib.Path(__file__).parents[1] / "stress/data/hammer.c"
KPROBE_LIST = "/sys/kernel/debug/kprobes/list"
# A function is hooked through ftrace on x86, and by a kprobe on arm64.
HOOKED = f"cat /sys/kernel/tracing/enabled_functions {KPROBE_LIST} | grep 'sys_%s[ +]' | grep -vc DISABLED"
ENTRIES, RETURNS = HOOKED % "getpriority", HOOKED % "setpriority"


@options(two_cpus=True, slow=True, in_matrix=True)
def test_a_procfs_file_switches_hooks(t):
    hammer = t.compile(HAMMER)
    module = t.module("-e", f"""
        global on, seen
        probe procfs("on").write {{ on = strtol($value, 10) }}
        probe kernel.function("__{{x64,arm64}}_sys_getpriority") if (on) {{ seen["entry"]++ }}
        probe kernel.function("__{{x64,arm64}}_sys_setpriority").return if (on) {{ seen["return"]++ }}
        probe kernel.trace("task_rename") if (on > 1) {{ seen["tracepoint"]++ }}
        probe process("{hammer}").function("hammer") if (on) {{ seen["user"]++ }}
        probe end {{ foreach (kind+ in seen) println(kind, " ", seen[kind]) }}""", name="switched")
    (t.folder / "steps").write_text(f"""
        hooks() {{ echo $({ENTRIES}) $({RETURNS}); }}
        switch=/proc/systemtap/switched/on
        hooks; {hammer} 5
        for round in 1 2; do
            echo 1 >$switch; {hammer} 5; /run/guest/bin/renice 0 $$; hooks
            echo 0 >$switch; {hammer} 5
            until [ "$(hooks)" = "0 0" ]; do sleep 0.1; done
        done
        echo 2 >$switch; printf renamed >/proc/$$/comm; echo 0 >$switch""")
    expect((yield quote("staprun", module, "-c", "sh steps")),
           "0 0\n1 1\n1 1\nentry 20\nreturn 2\ntracepoint 1\nuser 4\n")


@options(two_cpus=True)
def test_a_timer_arms_and_an_event_is_never_late(t):
    hammer = t.compile(HAMMER)
    module = t.module("-e", """
        global timed, marked, by_timer, by_event
        probe timer.ms(20) { timed = 1 }
        probe kernel.function("__{x64,arm64}_sys_getpriority") if (timed) { by_timer++ }
        probe kernel.trace("task_newtask") { marked = execname() == "hammer" }
        probe kernel.function("__{x64,arm64}_sys_sched_setaffinity") if (marked) { by_event++ }
        probe end { println(by_timer, " ", by_event) }""")
    expect((yield quote("staprun", module, "-c", f"until {ENTRIES} >/dev/null; do sleep 0.1; done; {hammer} 7")),
           "14 2\n")
