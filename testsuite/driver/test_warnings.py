# SPDX-License-Identifier: GPL-2.0-or-later
"""Feature tests, and what the compiler may not pass over."""
import pathlib
import re
import shutil

from harness import SOURCE, expect, options

HELLO = 'probe oneshot { println("hello") }'
# From the kernels' sources.
ANSWERS = {
    (5, 10): {"INODE_CTIME": "1", "PDE_DATA": "0", "FTRACE_REGS": "0", "KRETPROBE_INSTANCE_RP": "1"},
    (6, 1): {"INODE_CTIME": "1", "MODULE_MEM": "0", "FILE_USER_PATH": "0", "UPROBE_FILTER_CONTEXT": "1",
             "UPROBE_REGISTER_REFCTR": "1", "RETHOOK_POOL": "0"},
    (6, 12): {"INODE_CTIME": "0", "MODULE_MEM": "1", "FILE_USER_PATH": "1", "UPROBE_FILTER_CONTEXT": "0",
              "UPROBE_REGISTER_REFCTR": "0", "RETHOOK_POOL": "1"},
    (7, 3): {"HRTIMER_SETUP": "1", "THREAD_FPU": "0", "SHMEM_VMA_FLAGS": "1", "PDE_DATA": "1"},
}


def runtime_with(t, base):
    """A copy of the runtime with this for its base.c."""
    runtime = shutil.copytree(SOURCE / "runtime", t.folder / "runtime", dirs_exist_ok=True)
    (runtime / "base.c").write_text(base)
    (runtime / "base_upkeep.c").write_text("")
    return runtime


def test_a_mismatch_names_the_kernel(t):
    release = re.escape(t.kernel_paths()[0])
    for mistake, warning in [("static void wrong(int a) {}\nvoid (*callback)(long) = wrong;", "incompatible"),
                             ("int call(void) { return gone_from_the_kernel(); }", "implicit")]:
        expect(t.stap("-p4", "-R", runtime_with(t, mistake), "-e", HELLO), "", 1,
               [f"error: .*{warning}", f"kernel {release} is not supported"])


def test_users_c_is_not_held_to_that(t):
    script = """
        %{ static void wrong(int a) {} static void (*callback)(long) = wrong; static untyped() { return 2; } %}
        function sloppy:long() %{ int unused; char *p = (int *)0; STAP_RETURN(p + later() + untyped()); %}
        function define:long() %{ int later(void); STAP_RETURN(0); %}
        %{ int later(void) { return 40; } %}
        probe oneshot { println(sloppy() + define()) }"""
    module = t.module("-g", "-e", script)
    result = t.stap("-gp4", "-e", "function f() %{ undeclared++; %} probe begin { f() }")
    expect(result, "", 1, ["<input>:1:.*undeclared", "could not be built"])
    expect((yield f"staprun {module}"), "42\n")


@options(each_kernel=True, stock_only=True, x86_only=True, slow=True, in_matrix=True)
def test_btf_and_the_compiler_give_the_same_answers(t):
    runtime = runtime_with(t, "#error")
    bare = t.folder / "headers"
    bare.mkdir()
    for entry in pathlib.Path(t.kernel_paths()[1]).iterdir():
        (bare / entry.name).symlink_to(entry.resolve())

    def answers(kernel):
        result = t.run("stap", "-r", kernel, "-kp4", "-R", runtime, "-e", HELLO, env={"TMPDIR": str(t.folder)})
        kept = pathlib.Path(re.search(r'Keeping .*"(.*)"', result.stderr)[1])
        return dict(re.findall(r"TW_HAVE_(\w+) (\d)", (kept / "tw_answers.h").read_text()))

    expect(t.run("stap", "-r", bare, "-p2", "-e", 'probe begin { println(@offsetof("inode", i_ino)) }'), status=1)
    assert answers(t.kernel) == answers(bare)
    assert answers(bare).items() >= ANSWERS.get(t.series(), {}).items()
