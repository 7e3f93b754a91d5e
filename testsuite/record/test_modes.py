"""Files, series of files, bulk mode, and scripts that run with no staprun."""
import pathlib
import re
import time

from harness.tools import expect, options

DATA = pathlib.Path(__file__).parent / "data"


def numbered(t, *flags):
    t.compile(DATA / "numbered.c")
    t.module("-DSTP_NO_OVERLOAD", *flags, DATA / "numbered.stp", "100", name="numbers")


def numbers_of(text, thread):
    return [int(line.split()[1]) for line in text.splitlines() if line.startswith(f"{thread} ")]


@options(sample=True, two_cpus=True)
def test_bulk_files_merge(t):
    numbered(t, "-b")
    expect((yield "staprun -o out -c './numbered 2 50' numbers.ko && staprun -c true numbers.ko"), "")
    text = expect(t.run("stap-merge", "out_0", "out_1")).stdout
    assert text.startswith("begin\n") and text.endswith("end\n")
    assert numbers_of(text, 0) == numbers_of(text, 1) == list(range(5000))
    expect(t.run("stap-merge", "out_1"), "".join(f"1 {i}\n" for i in range(5000)))
    expect(t.run("stap-merge", "-v", "stpd_cpu0", "stpd_cpu1"), "[0,1,6] begin\n[0,2,4] end\n")
    expect(t.run("stap-merge", "out_0", "stpd_cpu1"), status=1, stderr="different runs")


def test_series_keep_the_newest_files(t):
    numbered(t)
    expect((yield "staprun -b 8 -S 1,2 -o text-%Y -c './numbered 1 4000' numbers.ko &&"
                  "staprun -b 8 -S 1 --record events -c './numbered 2 3000' numbers.ko"), "")
    files = sorted(t.folder.glob("text-*"))
    assert [file.name for file in files] == [time.strftime(f"text-%Y.{n}", time.gmtime()) for n in (2, 3)]
    assert (1 << 20) - 20 < files[0].stat().st_size <= 1 << 20 and files[0].read_text().endswith("\n")
    kept = numbers_of("".join(file.read_text() for file in files), 0)
    assert kept == list(range(400000 - len(kept), 400000))

    files = sorted(t.folder.glob("events.*"))
    assert len(files) > 2 and all(file.stat().st_size <= 1 << 20 for file in files)
    whole = expect(t.run("stap-merge", *reversed(files))).stdout
    assert numbers_of(whole, 0) == numbers_of(whole, 1) == list(range(300000))
    assert numbers_of("".join(expect(t.run("stap-merge", file)).stdout for file in files), 1) == list(range(300000))


def test_a_new_run_goes_on_with_the_series(t):
    t.module("-e", "global word = 0 probe oneshot { println(word) }", name="once")
    before = {"log-1999.9": "oldest\n", "log-2000.10": "old\n", "log-mine.3": "mine\n", "log-1999.9.gz": "packed\n"}
    for name, text in before.items():
        (t.folder / name).write_text(text)
    expect((yield "for n in 1 2; do staprun -S 1,3 -o log-%Y once.ko word=$n &&"
                  "staprun -S 1 --record events once.ko word=$n || exit; done"), "")
    year = time.gmtime().tm_year
    del before["log-1999.9"]
    assert {file.name: file.read_text() for file in t.folder.glob("log-*")} == {
        **before, f"log-{year}.11": "1\n", f"log-{year}.12": "2\n"}
    expect(t.run("stap-convert", "events.1", "events.0"), "1\n2\n")
    expect(t.run("stap-convert", "-o", "events.0", "events.1"), "", 1, "would overwrite the recording events.0")


@options(x86_only=True)
def test_a_script_that_fails_to_start_spares_the_files(t):
    t.module("-e", 'probe pmc.watch("w").events("r1") {} probe begin { println(1) }', name="refused")
    t.module("-e", "probe begin { println(2) }", name="runs")
    before = {name: "kept\n" for name in ("log", "events", "series.0", "series.1")}
    for name, text in before.items():
        (t.folder / name).write_text(text)
    result = yield """for where in '-o log' '--record events' '-S 1,2 -o series' '-S 1,2 --record series'; do
        ! staprun $where refused.ko || exit; done
        staprun -o busy runs.ko -c 'staprun -o busy runs.ko -c true'; cat busy"""
    expect(result, "2\n", 0, "cannot write busy: another session is writing it")
    files = [file for name in ("log", "events", "series*") for file in t.folder.glob(name)]
    assert {file.name: file.read_text() for file in files} == before


@options(slow=True, in_matrix=True)
def test_a_full_disk_spares_the_old_file(t):
    t.module("-e", "probe oneshot { for (i = 0; i < 3000; i++) println(i) }", name="counts")
    expect((yield "staprun --record events counts.ko"))
    (t.folder / "small").mkdir()
    result = t.run("unshare", "-m", "sh", "-c", f"""mount -t tmpfs -o size=8k none small && cd small || exit
        echo old >counts.ko
        for form in text sqlite; do ! stap-convert --to $form ../events -o counts.ko || exit; done
        ! stap -r {t.kernel} -p4 -m counts -e 'probe oneshot {{ println(1) }}' && ls -A && cat counts.ko""")
    expect(result, "counts.ko\nold\n", 0, "No space left")


def test_flight_recorder_keeps_the_newest(t):
    numbered(t)
    result = expect((yield "staprun -L numbers.ko && ./numbered 1 5000 && ! staprun -A -o no/file numbers &&"
                           "staprun -A --timeout 1 numbers"), stderr=["staprun -A numbers", "cannot write no/file"])
    kept = numbers_of(result.stdout, 0)
    overwritten = int(re.search(r"(\d+) older record", result.stderr)[1])
    assert result.stdout.startswith("begin\n") and result.stdout.endswith("end\n")
    assert len(kept) > 150000 and kept == list(range(overwritten, 500000))


def test_daemon_switches_files_and_detaches(t):
    numbered(t)
    expect((yield """set -e
        gone() { while grep -qs '^State:.[^Z]' /proc/$1/status; do sleep 0.05; done; }
        pid=$(staprun -D -T 20 -o log numbers.ko); ./numbered 1 1
        staprun -d numbers || echo refused
        kill -USR2 $pid; until [ -e log.1 ]; do sleep 0.05; done
        ./numbered 1 2; kill -QUIT $pid; gone $pid
        ./numbered 1 3
        pid=$(staprun -A -D --record rest numbers); kill $pid; gone $pid"""), "refused\n", stderr="is attached")
    for name, count in ("log", 100), ("log.1", 200):
        assert numbers_of((t.folder / name).read_text(), 0) == list(range(count))
    expect(t.run("stap-merge", "rest"), "".join(f"0 {i}\n" for i in range(300)) + "end\n")


def test_orphans_go_and_detached_modules_stay(t):
    t.module("-e", 'probe timer.s(100) {} probe end { warn("ended") }', name="stays")
    t.module("-e", 'probe begin { println("up") }', name="orphan")
    t.module("-e", 'probe oneshot { println("once") }', name="once")
    expect((yield """set -e
        loaded() { grep -Eo '^(stays|orphan|once)' /proc/modules | sort | xargs; }
        staprun -L stays.ko
        staprun -o up orphan.ko & until [ -s up ]; do sleep 0.05; done
        kill -KILL $!; wait $! || loaded
        staprun -L once.ko; loaded
        staprun -d '*'; loaded
        staprun -A stays || echo none"""), "orphan stays\nonce\nstays\n\nnone\n",
           stderr=["removed orphan", "WARNING: ended", "no Tapwright module named stays"])


def test_begin_and_end_output_is_never_dropped(t):
    t.module("-DMAXACTION=10000000", "-e", """function flood() { for (i = 0; i < 30000; i++) printf("%d %s\\n", i, s) }
        global s = "%s" probe begin, end { flood() } probe timer.s(100) {}""".replace('"%s"', '"' + "x" * 90 + '"'),
             name="flood")
    expect((yield "staprun -c true --record all flood.ko && staprun -L flood.ko >text && staprun -d flood"), "")
    lines = "".join(f"{i} {'x' * 90}\n" for i in range(30000))
    expect(t.run("stap-merge", "all"), lines * 2)
    assert (t.folder / "text").read_text() == lines


@options(kernels=["6.12"], slow=True, in_matrix=True)
def test_a_guest_leaves_its_files_here(t):
    expect(t.stap("--vm", "-b", "-S", "1", "-e", 'probe oneshot { println("hi"); warn("careful") }'), "",
           stderr="WARNING: careful")
    assert sorted(file.name for file in t.folder.glob("st*")) == ["stpd_cpu0.0", "stpd_cpu1.0"]
    expect(t.run("stap-merge", "stpd_cpu0.0", "stpd_cpu1.0"), "hi\n")


@options(kernels=["6.12"], slow=True, in_matrix=True)
def test_a_guest_goes_on_with_the_series(t):
    for name in "log.0", "log.1", "other.0":
        (t.folder / name).write_text("old\n")
    expect(t.stap("--vm", "-S", "1,2", "-o", "log", "-e", 'probe oneshot { println("new") }'), "")
    assert {file.name: file.read_text() for file in t.folder.glob("*.[0-9]")} == {
        "log.1": "old\n", "log.2": "new\n", "other.0": "old\n"}


def test_options_that_conflict(t):
    for flags, message in [("-S 1", "-S needs a file"), ("-S 0 -o f", "-S takes"), ("-S 1,x -o f", "-S takes"),
                           ("-S 2147483648 -o f", "-S takes"), ("-D", "-D needs a file"), ("-L -A", "only one of"),
                           ("-L -c true", "-c cannot"), ("-o f --record g", "together"),
                           ("-A -b 2", "cannot be changed")]:
        expect(t.run("staprun", *flags.split(), "m.ko"), status=1, stderr=message)
    expect(t.run("stap", "--vm", "-F", "-e", "probe begin {}"), status=1, stderr="guest ends")
