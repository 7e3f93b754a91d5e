"""--privilege, whose rules are those of stap(1)'s UNPRIVILEGED USERS."""
from harness.tools import expect, quote

REFUSED = [
    ('probe kernel.function("vfs_read") { println(1) }', "cannot probe kernel.function"),
    ("probe syscall.read { println(1) }", "cannot probe kernel.syscall"),
    ("probe timer.profile { println(1) }", "cannot probe timer.profile"),
    ("function f() { return kernel_long(0) } probe begin { println(f()) }", r"cannot call kernel_long\(\)"),
    ('probe begin { println(@cast(0, "task_struct")->pid) }', "kernel's memory"),
    ('probe begin { printf("%%%.8M", 0) }', "%m or %M"),
    ("probe begin { println(user_long(0)) } probe timer.s(1) { println(user_long(0)) }", ":1:66: .*from a timer"),
    ("probe begin { untagged() }", "not tagged"),
    ("probe timer.s(1) { own() }", "from a timer"),
    ("probe process.syscall { println(1) } probe procfs.read { println(1) }", "cannot probe procfs"),
]


def test_checks(t):
    (t.folder / "mine.stp").write_text("function untagged() %{ %} function tagged() %{ /* unprivileged */ %}"
                                       "function own() %{ /* myproc-unprivileged */ %}")
    for script, message in REFUSED:
        expect(t.stap("-p2", "-I.", "--unprivileged", "-e", script), status=1, stderr=message)
    expect(t.stap("-p2", "--privilege=stapsys", "-e", REFUSED[0][0]))
    expect(t.stap("-p2", "--privilege=stapsys", "-g", "-e", REFUSED[0][0]), status=1, stderr="-g needs")
    expect(t.stap("-p2", "-I.", "--privilege", "-e", """%( systemtap_privilege == "stapusr" %?
        probe oneshot { own(); printf("%%m %s", ctime()) } probe timer.ms(1) { tagged() } %)"""))
    kinds = expect(t.stap("--unprivileged", "--dump-probe-types")).stdout
    assert "timer.ms(number)\n" in kinds and "kernel" not in kinds


def test_only_own_processes(t):
    (t.folder / "p.c").write_text("#include <unistd.h>\n__attribute__((noipa)) void hit(int n) {}\n"
                                  "int main(void) { hit(1); if (!setuid(7)) hit(2); }\n")
    program = t.compile("p.c")
    module = t.module("--unprivileged", "-e", f"""function is_myproc() {{ return 1 }}
                      probe process("{program}").function("hit") {{ println($n) }}""")
    expect((yield quote("staprun", module, "-c", program)), "1\n")
