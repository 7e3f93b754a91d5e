# SPDX-License-Identifier: GPL-2.0-or-later
"""The profile example, on a program that runs for a known time and then sleeps for twice as long."""
import pathlib
import re

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"
WORK = "sleep 1; chrt -f 1 ./stacks work 200"  # staprun, if it still reads files, takes no time between ticks


def profiler(t, *arguments):
    t.compile(DATA / "stacks.c")
    return t.module("--example", "profile", *arguments)


def weight(text, frames):
    return sum(int(line.split()[-1]) for line in text.splitlines() if re.search(f";{frames}[; ]", line))


@options(guest=["-i"], slow=True)
def test_the_file_is_what_its_name_asks_for(t):
    module = profiler(t)
    expect((yield " && ".join(quote("staprun", module, "-o", name, "-c", WORK)
                              for name in ("out.txt", "out.svg", "out.html", "out.pb.gz"))), "")
    assert 45 <= weight((t.folder / "out.txt").read_text(), "main;spin") <= 51
    for name, start in ("out.svg", "<?xml"), ("out.html", "<!doctype html"):
        text = (t.folder / name).read_text()
        assert text.lower().startswith(start) and "spin" in text, text[:200]
    top = expect(t.run("go", "tool", "pprof", "-top", "-cum", "out.pb.gz"))
    assert 45 <= int(re.search(r"(\d+) +[\d.]+% +spin$", top.stdout, re.M)[1]) <= 51, top


@options(guest=["-i"], slow=True, in_matrix=True)
def test_wall_clock_time(t):
    text = expect((yield quote("staprun", profiler(t, "wall"), "-c", WORK))).stdout
    assert 180000 <= weight(text, "main;spin(?!.*schedule)") <= 210000, text
    stacks, weights = zip(*(line.rsplit(" ", 1) for line in text.splitlines()))
    assert len(set(stacks)) == len(stacks) and list(weights) == sorted(weights, key=int, reverse=True), text
    assert 399000 <= weight(text, r"main;nap;.*;do_nanosleep") <= 440000, text


@options(guest=["-i"], slow=True, in_matrix=True)
def test_threads_that_sleep_throughout(t):
    """The guest's clock runs on while it waits for the host's files, so it is read around the sleep."""
    result = expect((yield f"""
        mkfifo /tmp/ready; ./stacks hang >/tmp/ready & hung=$!
        read -r _ </tmp/ready; sleep 0.1
        staprun -v -x $hung {profiler(t, "off")} 2>/tmp/ready & staprun=$!
        exec 3</tmp/ready; read -r _ <&3
        read -r before _ </proc/uptime; sleep 2; read -r after _ </proc/uptime
        kill -INT $staprun; wait $staprun; kill $hung; rm /tmp/ready; echo $before $after >&2"""))
    before, after = map(float, result.stderr.split()[:2])
    text = result.stdout
    for frames in r"hang;\w*pause;.*schedule", "main;.*;futex_wait":
        assert -0.02 <= weight(text, frames) / 1e6 - (after - before) <= 0.3, result
    assert len(text.splitlines()) == 2, text


@options(guest=["-i"], slow=True, in_matrix=True)
def test_a_counter_event_in_a_cgroup(t):
    group = "/sys/fs/cgroup/profiled"
    (t.folder / "steps").write_text(f"./outside work 100; sleep 1; echo $$ >{group}/cgroup.procs; ./stacks work 100")
    result = expect((yield f"""mkdir {group}; cp stacks outside
        staprun {profiler(t, "cpu-clock", "1000000")} --cgroup {group} -c 'sh steps'; rmdir {group}"""))
    assert 90 <= weight(result.stdout, "main;spin") <= 102 and "outside" not in result.stdout, result


def test_a_script_s_own_profile_of_sleeping_threads(t):
    t.compile(DATA / "stacks.c")
    module = t.module("-e", """
        probe profile.follow_threads { }
        probe profile.off_cpu { profile_add(whole_ustack(), away) }
        probe timer.ms(300) { try { println(next_thread(0)) } catch (why) { println(why) } exit() }
        probe end {
          for (tid = next_thread(target() - 1); tid; tid = next_thread(tid)) {
            if (!profile_wants(task_pid(pid2task(tid)))) continue
            user = thread_whole_ustack(tid)
            printdln("|", user, thread_whole_stack(tid), settled_stack(user) == settled_stack(thread_whole_ustack(tid)))
          }
          profile_add_sleepers(0)
          profile_print_time()
        }""")
    result = expect((yield f"""
        mkfifo /tmp/ready; ./stacks hang >/tmp/ready & hung=$!
        read -r _ </tmp/ready; sleep 0.3
        staprun -x $hung {module}; kill $hung; rm /tmp/ready"""))
    refusal, *lines = result.stdout.splitlines()
    assert "works only in begin, end and error probes" in refusal and len(lines) == 4, result
    for line, frames in zip(lines, [";main;", ";hang;"]):
        user, both, is_same = line.split("|")
        assert frames in user and re.match(re.escape(user) + ";.*;schedule;", both) and is_same == "1", result
        assert any(re.fullmatch(rf"stacks;{re.escape(user)} [1-9]\d{{5,}}", total) for total in lines[2:]), result
