# SPDX-License-Identifier: GPL-2.0-or-later
"""A setuid staprun, on a guest's own /etc. Users 1001 and 1002 are in the group stapusr, and 1003 is not."""
from harness.production import altered, outcomes, steps
from harness.tools import expect, options, quote

SCRIPT = """global stay, leave
probe begin { println("approved"); if (leave) system("id -u >system.id"); if (!stay) exit() }
probe procfs("note").read { $value = "private\\n" }"""

SET_UP = """set -e
mkdir -p /run/site && mount -t tmpfs -o mode=755 site /run/site && mkdir /run/site/upper /run/site/work
mount -t overlay -o lowerdir=/etc,upperdir=/run/site/upper,workdir=/run/site/work etc /etc
echo stapusr:x:1500: >/etc/group
rm -rf /etc/tapwright && mkdir /etc/tapwright && cp -R trust /etc/tapwright/
install -m 4755 "$(command -v staprun)" /run/site/staprun
install -m 755 "$(command -v staprun)" /run/site/ordinary
install -m 644 ./*.ko /run/site
mkdir -m 1777 /run/site/home
set +e
as() {
    user=$1 && shift
    cd /run/site/home && exec setpriv --reuid "$user" --regid "$user" --groups $((user == 1003 ? user : 1500)) "$@"
}
"""


def site(t, commands):
    for database in "keys", "others":
        expect(t.run("stap-sign", "keygen", "--db", database))
    expect(t.run("stap-sign", "export", "--db", "keys", "key.der"))
    expect(t.run("stap-sign", "trust", "--db", "trust", "key.der"))
    altered(t.module("--sign-module=keys", "-e", SCRIPT, name="good"), "changed.ko", b"approved", b"tampered")
    t.module("--sign-module=others", "-e", SCRIPT, name="foreign")
    t.module("-e", SCRIPT, name="plain")
    return quote("unshare", "--mount", "sh", "-c", SET_UP + commands)


@options(timeout=400)
def test_only_approved_modules_run(t):
    outcome = outcomes(t, (yield site(t, steps(
        **{name: f"as 1001 ../staprun ../{name}.ko" for name in ("good", "plain", "changed", "foreign")},
        outsider="as 1003 ../staprun ../good.ko", ordinary="as 1001 ../ordinary ../good.ko",
        writable="chmod g+w /etc/tapwright; as 1001 ../staprun ../good.ko",
        given_away="chmod g-w /etc/tapwright; chown 1001 /etc/tapwright/trust/cert9.db; as 1001 ../staprun ../good.ko",
        absent="rm -r /etc/tapwright; as 1001 ../staprun ../good.ko"))))
    expect(outcome("good"), "approved\n")
    for name, reason in {"plain": "is not signed", "changed": "changed after it was signed",
                         "foreign": "not in /etc/tapwright/trust", "outsider": "members of the group stapusr",
                         "ordinary": "needs root", "writable": "/etc/tapwright must belong to root",
                         "given_away": "cert9.db must belong to root", "absent": "no module is approved"}.items():
        expect(outcome(name), "", 1, reason)


@options(timeout=400, slow=True, in_matrix=True)
def test_the_caller_keeps_their_own_rights(t):
    entry = "/proc/systemtap/good/note"
    outcome = outcomes(t, (yield site(t, "\n".join([
        steps(command="as 1001 ../staprun -o out ../good.ko stay=1 leave=1 "
                      "-c 'grep -E \"^(Uid|CapPrm)\" /proc/self/status'",
              files="cd /run/site/home && stat -c %u out && cat out system.id",
              output="as 1001 ../staprun -o ../out ../good.ko",
              unreadable="install -m 600 good.ko /run/site/roots.ko; as 1001 ../staprun ../roots.ko",
              detach="as 1001 ../staprun -L ../good.ko stay=1"),
        steps(own_entry=f"as 1001 cat {entry}", other_entry=f"as 1002 cat {entry}",
              control="as 1002 cat /proc/tapwright_good", other_attach="as 1002 ../staprun -A good",
              other_delete="as 1002 ../staprun -d good", other_delete_all="as 1002 ../staprun -d '*'",
              attach="as 1001 ../staprun -A good --timeout 1", again="as 1001 ../staprun -L ../good.ko stay=1",
              delete="as 1001 ../staprun -d good")]))))
    expect(outcome("command"), "Uid:\t1001\t1001\t1001\t1001\nCapPrm:\t0000000000000000\n")
    expect(outcome("files"), "1001\napproved\n1001\n")
    expect(outcome("own_entry"), "private\n")
    for name in "output", "unreadable", "other_entry", "control":
        expect(outcome(name), "", 1, "Permission denied")
    for name in "other_attach", "other_delete":
        expect(outcome(name), "", 1, "belongs to another user")
    for name in "detach", "other_delete_all", "again", "delete":
        expect(outcome(name))
    expect(outcome("attach"), "approved\n")


@options(timeout=400, slow=True)
def test_a_member_counts_a_named_event(t):
    """staprun encodes the name after it has given up root."""
    commands = site(t, steps(named="as 1001 ../staprun ../named.ko -c true"))
    t.module("--sign-module=keys", "-e", """probe pmc.watch("w").events("PERF_COUNT_SW_PAGE_FAULTS") {}
        probe syscall.execve { if (pid() == target()) pmc_startwatch("w") }
        probe syscall.exit_group { if (pid() == target() && pmc_stopwatch("w"))
            println(pmc_net("w", "PERF_COUNT_SW_PAGE_FAULTS") > 10) }""", name="named")
    expect(outcomes(t, (yield commands))("named"), "1\n")
