# SPDX-License-Identifier: GPL-2.0-or-later
"""Which processes, and which files, are probed as they come and go."""
import pathlib

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


def test_descendants_old_new_and_orphaned(t):
    """The outsider has finished before the target goes on."""
    t.compile(DATA / "family.c")
    module = t.module("-e", """global hits
        probe begin { println("begun") }
        probe process("./family").function("work") { hits["probe", $number]++ }
        probe syscall.close { if (fd > 999 && target_set_pid(pid())) hits["set", fd]++ }
        probe end { foreach ([kind+, number] in hits) printdln(" ", kind, number, hits[kind, number]) }""")
    result = yield f"""
        mkdir /tmp/family; cd /tmp/family; mkfifo in ready out
        {t.folder}/family 1001 <in >ready & target=$!
        exec 3>in; read -r _ <ready
        staprun -x $target {module} >out 3>&- &
        {{ read -r _; {t.folder}/family 1002 </dev/null >/dev/null; echo >&3; cat; }} <out
        wait; rm -r /tmp/family"""
    expect(result, "probe 1001 3\nset 1001 3\n")


def upgrade(t, steps):
    t.compile(DATA / "host.c")
    t.compile(DATA / "host.c", "-O0", name="other")
    module = t.module("-e", """global calls
        probe process("./host").function("doubled") { calls++ }
        probe process("./host").library("libc.so*").function("getppid") { calls += 10 }
        probe end { println(calls) }""")
    (t.folder / "steps").write_text(steps.replace("RUN", "./host write >/dev/null"))
    return f"""mkdir /tmp/upgrade; cp host other steps {module} /tmp/upgrade
        unshare -m sh -c 'mount --bind /tmp/upgrade $PWD; cd $PWD; {quote("staprun", module)} -c "sh -e steps"'
        status=$?; rm -r /tmp/upgrade; exit $status"""


@options(sample=True)
def test_the_same_build_is_probed_again_at_once(t):
    result = yield upgrade(t, """RUN; cp host kept
        cp kept new; mv new host; RUN
        rm host; cp kept host; RUN
        cp kept host; RUN
        touch host; RUN""")
    expect(result, "55\n")
    assert not result.stderr, result


def test_another_build_ends_the_session(t):
    expect((yield upgrade(t, "RUN; mv other host; RUN; sleep 60")), "11\n", 1, "host was replaced by another build")


def test_a_file_that_is_written_over_is_left_alone(t):
    expect((yield upgrade(t, "RUN; cp other host; RUN; sleep 60")), "11\n", 1, "host was replaced by another build")
