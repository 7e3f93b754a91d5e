# SPDX-License-Identifier: GPL-2.0-or-later
"""Tracepoints' fields. ftrace is the oracle."""
import collections
import json
import pathlib
import re

from harness.tools import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"
TRACING = "/sys/kernel/tracing"
EVENTS_AT_LEAST = 150

# ftrace reads the clock for an age when it prints, and sk_data_ready records the caller of its own callback.
VARYING = r"(?<=\bage=)\d+|(?<=protocol=\d func=).*|(?<=protocol=\d\d func=).*"
# The kernel leaves these fields unset, so they hold what was in the buffer.
UNSET = r"(?<=primary_key6 )\S+|(?<= gw )\S+"
# Old kernels hash pointers even under slub_debug.
POINTER = r"\b(0x)?[0-9a-f]{16}\b|\(____ptrval____\)"


def lines_by_event(t, lines, pattern):
    # Before 5.18 each reader looks at the task's state for itself, while another CPU may wake it.
    ignored = re.compile("|".join([VARYING, UNSET] + [POINTER] * (t.series() < (5, 14)) +
                                  [r"prev_state=[RSDIW]\b"] * (t.series() < (5, 18))))
    found = collections.defaultdict(collections.Counter)
    for line in lines:
        match = re.match(pattern, line)
        if match:
            found[match[1]][ignored.sub("", match[2]).rstrip()] += 1
    return found


@options(x86_only=True, stock_only=True, timeout=300)
def test_every_event_reads_as_in_ftrace(t):
    module = t.module("-e", 'probe kernel.trace("*") { record() }')
    expect(t.run("sh", "-c", "truncate -s 32M ext4.img && /sbin/mkfs.ext4 -q ext4.img"))
    expect((yield f"""set -e
        modprobe -a loop ext4; mkdir -p /tmp/ext4; mount -o loop ext4.img /tmp/ext4
        oracle={TRACING}/instances/oracle; mkdir $oracle
        (cd $oracle; echo 0 >tracing_on; echo 0 >options/context-info; echo 16384 >buffer_size_kb
         echo 1 >events/enable; echo 0 >events/syscalls/enable)
        mkfifo /tmp/go /tmp/ready
        /usr/bin/python3 -S {quote(DATA / "varied_work.py")} $oracle /tmp/ext4 &
        staprun -b 64 {quote(module)} --record all.rec \
            -c 'sh -c "read x </tmp/ready; echo >/tmp/go; read x </tmp/ready"'
        wait $!
        cat $oracle/trace >ftrace.txt; rmdir $oracle; umount /tmp/ext4
        ls {TRACING}/instances"""), "")
    ours = lines_by_event(t, expect(t.run("stap-convert", "all.rec")).stdout.splitlines(),
                          r'kernel\.trace\("\w[-\w]*:(\w+)"\) (.*)')
    text = (t.folder / "ftrace.txt").read_text(errors="surrogateescape")
    theirs = lines_by_event(t, text.splitlines(), r"(\w+): (.*)")
    wrong = [f"{name}: {next(iter(lines - ours[name]))}\n   ours: {next(iter(ours[name] - lines), None)}"
             for name, lines in theirs.items() if lines - ours[name]]
    assert not wrong, f"{len(wrong)} of {len(theirs)}\n" + "\n".join(wrong)
    assert len(theirs) >= EVENTS_AT_LEAST, sorted(theirs)


def test_names_are_those_of_the_format_files(t):
    listed = {}
    for line in expect(t.stap("-L", 'kernel.trace("*")')).stdout.splitlines():
        listed[re.search(r'"(.*?)"', line)[1]] = set(re.findall(r' (?:\$|@field\(")(\w+)', line))
    result = expect((yield f"cd {TRACING}/events; grep -r --include=format field: . | grep -v 'common_\\|^./syscalls'"))
    fields = collections.defaultdict(set)
    for system, event, name in re.findall(r"^\./(.*?)/(.*?)/format:.*?(\w+)(?:\[[^\]]*\])*;", result.stdout, re.M):
        fields[f"{system}:{event}"].add(name)
    missing = {event: names - listed.get(event, set()) for event, names in fields.items()
               if not event.startswith("ftrace:") and names - listed.get(event, set())}
    assert len(fields) > (200 if t.on_small_kernel else 500) and not missing, missing


@options(sample=True)
def test_fields_in_a_handler(t):
    module = t.module("-e", r"""
        function renamed() { return @field("oldcomm") . ">" . $newcomm }
        probe kernel.trace("sched_process_exec") { if (pid() == target()) printdln(" ", $filename, $pid == pid()) }
        probe kernel.trace("task_rename") { if (pid() == target()) println(renamed()) }
        probe kernel.trace("sys_enter") {
            if (pid() == target() && $args[0] == 0x5eed) printdln(" ", $args[1], $args[2], @field_length("args"))
        }
        probe kernel.trace("inet_sock_set_state") {
            if (pid() == target() && $dport == 9 && $newstate != 7)
                printdln(" ", @field("oldstate")$, @field("newstate")$, $family$, $daddr$, $daddr[0], $daddr_v6$)
        }
        global slept, locked
        probe kernel.trace("sched_switch") { if ($prev_pid == target() && @field("prev_state")$ == "S") slept = 1 }
        probe kernel.trace("locks_get_lock_context") { if (pid() == target() && $type != 2) println(@field("type")$) }
        probe kernel.trace("flock_lock_inode") {
            flags = @choose_defined(@field("flags")$, @field("fl_flags")$)
            if (pid() == target() && !locked++) println(flags)
        }
        probe end { println(slept) }""")
    t.compile(DATA / "fields.c", "-static")
    result = yield quote("staprun", module, "-c", "./fields") + " | sed -n '/>fields/,$p' | uniq"
    expect(result, "staprun>fields\n./fields 1\nfields>fresh name\n-2 3 6\n"
                   "TCP_CLOSE TCP_SYN_SENT AF_INET 127.0.0.5 127 ::ffff:127.0.0.5\nF_WRLCK\nFL_FLOCK|FL_SLEEP\n1\n")


def test_recorded_fields_and_their_names(t):
    module = t.module("-e", """probe kernel.trace("{inet_sock_set_state,sched_process_exec,hrtimer_start}") {
        if (pid() == target()) record() }""")
    t.compile(DATA / "fields.c", "-static")
    live = expect((yield f"staprun {quote(module)} -c ./fields --record run.rec && "
                         f"staprun {quote(module)} -c ./fields"))
    events = [json.loads(line) for line in expect(t.run("stap-convert", "--to", "jsonl",
                                                        "run.rec")).stdout.splitlines()]
    by_name = collections.defaultdict(list)
    for event in events:
        by_name[re.search(r":(\w+)", event["event"])[1]].append(event)
    started = by_name["sched_process_exec"][0]
    assert (started["fields"]["filename"], started["fields"]["p_pid"]) == ("./fields", started["pid"])
    assert started["text"].endswith(f' filename=./fields pid={started["pid"]} old_pid={started["pid"]}\n')
    wanted = {"daddr": "7f000005", "daddr_text": "127.0.0.5", "dport": 9, "newstate": 2,
              "newstate_text": "TCP_SYN_SENT"}
    assert any(wanted.items() <= event["fields"].items() for event in by_name["inet_sock_set_state"]), events
    assert "hrtimer_wakeup" in [event["fields"]["function_text"] for event in by_name["hrtimer_start"]]
    assert "function=hrtimer_wakeup " in live.stdout and "daddr=127.0.0.5 " in live.stdout


def test_only_a_script_that_uses_fields_has_an_instance(t):
    plain = t.module("-e", 'probe kernel.trace("sched_process_exec") { idle = $filename; print($old_pid ? "" : "?") }')
    fields = t.module("-e", 'probe kernel.trace("sched_process_exec") { print($filename == "?" ? "?" : "") }')
    show = f"ls {TRACING}/instances"
    expect((yield f"staprun {quote(plain)} -c '{show}' && staprun {quote(fields)} -c '{show}' && {show}"),
           "tapwright_test2\n")


def test_a_hit_with_no_fields_is_counted(t):
    module = t.module("-e", 'probe kernel.trace("sched_process_exec") { println($filename) }')
    switch = f"{TRACING}/instances/tapwright_test1/tracing_on"
    result = yield quote("staprun", module, "-c", f"echo 0 >{switch}; /bin/true; echo 1 >{switch}; /bin/sleep 0")
    assert "/bin/true" not in result.stdout and result.stdout.endswith("/bin/sleep\n"), result
    expect(result, stderr=r"\b1 .*(missed|skipped)|(missed|skipped).*\b1\b")


@options(each_kernel=True, stock_only=True)
def test_fields_of_a_module(t):
    traced = t.kernel_module("twtraced", DATA / "traced", "obj-m := twtraced.o\nccflags-y := -g -I$(src)\n")
    module = t.module("-e", f"""probe module("{traced}").trace("twtraced_set") {{
            printdln(" ", $word, @field("value")$, $bits$, @field_length("counts"), $counts[2]); record()
        }}""")
    use = "insmod twtraced.ko; echo {} >/sys/module/twtraced/parameters/value; rmmod twtraced"
    result = yield quote("staprun", module, "-c", f"{use.format(3)}; {use.format(13)}")
    name = f'module("{traced}").trace("twtraced:twtraced_set")'
    expect(result, f"set three ONE|TWO 3 6\n{name} three set ONE|TWO {{0x0,0x3,0x6}}\n"
                   f"set 0xd ONE|FOUR|0x8 13 26\n{name} 0xd set ONE|FOUR|0x8 {{"
                   + ",".join(hex(13 * i) for i in range(13)) + "}\n")


def test_refusals(t):
    for code, message in [
        ("$pid = 1", "a field is a copy"),
        ('println(@field("file_name"))', "has no field 'file_name'[^$]*filename"),
        ('println(@field_length("pid"))', "is not an array"),
        ("println($filename + 1)", "string"),
        ("println($none)", r"has \$p, \$old_pid, \$bprm, \$filename, \$pid"),
    ]:
        expect(t.stap("-g", "-p2", "-e", f'probe kernel.trace("sched_process_exec") {{ {code} }}'), status=1,
               stderr=message)
    expect(t.stap("-p2", "-e", 'probe begin { println(@field("pid")) }'), status=1, stderr="is for tracepoints")
    seen = t.stap("-p2", "-e", """probe kernel.trace("sched_process_exec") {
        printf("%d %d", @defined($filename), @defined(@field("filename"))) }""")
    assert '"%d %d", 0, 1' in expect(seen).stdout
