# SPDX-License-Identifier: GPL-2.0-or-later
"""Modules and bundles that are built on one host and run on another."""
import contextlib
import re
import sqlite3

from harness.production import altered, outcomes, release, steps, until
from harness.tools import KERNELS, SOURCE, expect, options

GREETER = 'global n = 1, s = "a" probe begin { printf("%d %s\\n", n, s); if (n) exit() }'


def described(t, path, field):
    return re.findall(rf"^{field}: +(.*)$", expect(t.run("staprun", "--info", path)).stdout, re.M)


def change(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def test_info(t):
    module = t.module("-e", GREETER + " probe timer.s(5) { n++ }", name="greeter")
    for field, values in {"module": ["greeter"], "signer": ["none"], "arch": ["x86_64"], "guru": ["no"],
                          "kernel": [release(t, t.kernel)], "parameter": ["long n", "string s"],
                          "probe": ["begin", "timer.s(5)"]}.items():
        assert described(t, module, field) == values, field
    assert described(t, t.module("-g", "-e", GREETER), "guru") == ["yes"]
    assert described(t, altered(module, "odd.ko", b"<input>", b"\x1b[2J..."), "script") == ["\\x1b[2J..."]
    expect(t.run("staprun", "--info", "/bin/sh"), "", 1, "not a kernel module")
    expect(t.run("staprun", "--info", "absent.ko"), "", 1, "cannot read absent.ko")


def test_globals_and_mismatches(t):
    module = t.module("-e", GREETER, name="greeter")
    here, build_id = release(t, t.kernel), described(t, module, "build id")[0]
    altered(module, "arch.ko", b"arch\0x86_64", b"arch\0sparc9")
    altered(module, "release.ko", b"release\0" + here.encode(), b"release\0" + b"3" + here[1:].encode())
    altered(module, "build.ko", build_id.encode(), b"0" * len(build_id))
    outcome = outcomes(t, (yield steps(
        set="staprun -u greeter.ko n=-7 's=two words!'", unknown="staprun greeter.ko x=1",
        word="staprun greeter.ko n=one", arch="staprun arch.ko", release="staprun release.ko",
        build="staprun build.ko", monitor="staprun -M 1 greeter.ko")))
    expect(outcome("set"), "-7 two words!\n")
    expect(outcome("unknown"), "", 1, "global 'x'; it has long n, string s")
    expect(outcome("word"), "", 1, "takes a number")
    expect(outcome("arch"), "", 1, "built for sparc9, and this host is x86_64")
    expect(outcome("release"), "", 1, f"built for kernel 3.*this host runs {re.escape(here)}")
    expect(outcome("build"), "", 1, f"another build of kernel.*{build_id}")
    expect(outcome("monitor"), "", 1, "built with stap --monitor")


@options(stock_only=True)
def test_a_kernel_that_takes_only_files(t):
    t.compile(SOURCE / "testsuite/production/data/only_files.c")
    t.module("-e", GREETER, name="greeter")
    expect((yield "./only_files staprun greeter.ko"), "1 a\n")


def test_copies(t):
    t.module("-e", GREETER, name="plain")
    expect(t.run("stap-sign", "keygen", "--db", "keys"))
    t.module("--sign-module=keys", "-e", GREETER, name="signed")
    outcome = outcomes(t, (yield "\n".join([
        "staprun plain.ko n=0 >1.out & first=$!", "staprun signed.ko n=0 >2.out & second=$!",
        until("[ -s 1.out ] && [ -s 2.out ]"),
        steps(copy="staprun plain.ko n=0 -c 'cut -d\" \" -f1 /proc/modules'", signed="staprun signed.ko",
              rename_signed="staprun -R signed.ko"),
        "kill $first $second && wait $first && wait $second || exit",
        steps(rename="staprun -R plain.ko n=0 -c 'cut -d\" \" -f1 /proc/modules'")])))

    def loaded(name):
        lines = expect(outcome(name)).stdout.split()
        return sorted(re.sub(r"\d+", "N", line) for line in lines if line.startswith(("plain", "signed")))
    assert loaded("copy") == ["plain", "plain_N", "signed"]
    assert loaded("rename") == ["plain_N"]
    expect(outcome("signed"), "", 1, "already loaded, and a signed module cannot be renamed")
    expect(outcome("rename_signed"), "", 1, "a signed module cannot be renamed")


@options(each_kernel=True, stock_only=True)
def test_one_bundle_runs_on_each_kernel(t):
    other = next(kernel for kernel in KERNELS if kernel != t.kernel)
    expect(t.run("stap", "--bundle", "both", "-r", other, "-r", t.kernel, "-", stdin=GREETER.encode()), "")
    expect(t.run("stap", "--bundle", "other", "-r", other, "-e", GREETER), "")
    outcome = outcomes(t, (yield steps(both="staprun both n=5", other="staprun other")))
    expect(outcome("both"), "5 a\n")
    expect(outcome("other"), "", 1, rf"no module for this kernel.*\n  x86_64 {re.escape(release(t, other))} ")


@options(stock_only=True)
def test_adding_to_a_bundle(t):
    def add(kernel, script=GREETER, path="file:it's"):
        return t.run("stap", "--bundle", path, "-r", kernel, "-e", script)
    bundle = t.folder / "file:it's"
    for kernel in *KERNELS, KERNELS[0]:
        assert not expect(add(kernel)).stderr
    assert described(t, bundle, "kernel") == sorted(release(t, kernel) for kernel in KERNELS)
    before = bundle.read_bytes()
    expect(add("2.6"), "", 1, "cannot build for 2.6, so .* is unchanged")
    expect(add(KERNELS[0], "probe nothing {}"), "", 1, "is unchanged")
    assert bundle.read_bytes() == before
    expect(add(KERNELS[0], GREETER + " "), "", 0, "built from a different script")

    expect(t.run("stap-sign", "keygen", "--db", "keys", "--name", "Fleet"))
    expect(t.run("stap-sign", "verify", "--db", "keys", bundle), "", 1, "not signed")
    expect(t.run("stap-sign", "sign", "--db", "keys", bundle))
    assert expect(t.run("stap-sign", "verify", "--db", "keys", bundle)).stdout.count("signed by CN=Fleet\n") == 2

    change(bundle, "UPDATE modules SET image = substr(image, 2)")
    expect(t.run("staprun", bundle), "", 1, "is damaged")
    change(bundle, "PRAGMA user_version = 3")
    expect(t.run("staprun", bundle), "", 1, "made by a newer Tapwright")
    expect(add(KERNELS[0]), "", 1, "made by a newer Tapwright")
    change(t.folder / "notes.db", "CREATE TABLE notes (text)")
    (t.folder / "notes.txt").write_text("mine\n")
    for name in "notes.db", "notes.txt":
        before = (t.folder / name).read_bytes()
        expect(add(KERNELS[0], path=name), "", 1, "not a Tapwright bundle")
        assert (t.folder / name).read_bytes() == before


def test_options(t):
    (t.folder / "empty").write_text("# none\n")
    for flags, message in [
            (["--remote-prefix"], "need --remote"),
            (["--bundle", "b", "--vm"], "only one of"), (["--bundle", "b", "-p2"], "before pass 4"),
            (["--remote", "direct://", "-r", "6.1"], "takes no -r"), (["--remote", "unix:/s"], "a host is"),
            (["--remote=-x"], "not a host's name"), (["--remote-file", "empty"], "names no host"),
            (["--remote-file", "absent"], "cannot read absent"), (["--vm", "--metrics", "1"], "no network")]:
        expect(t.run("stap", *flags, "-e", GREETER), "", 1, message)


def test_host_lists_as_editors_save_them(t):
    """The second name is refused, which shows that it was read, and that the first was clean."""
    for ending in b"\n", b"\r\n", b"\r":
        (t.folder / "hosts").write_bytes(b"\xef\xbb\xbf" + ending.join([b"# all", b"direct://#it's me", b"'-x'"]))
        expect(t.run("stap", "--remote-file", "hosts", "-e", GREETER), "", 1, r"\Astap: '?-x'? is not a host's name")
    (t.folder / "hosts").write_text("direct://\n", "utf-16-le")
    expect(t.run("stap", "--remote-file", "hosts", "-e", GREETER), "", 1, "save it as UTF-8")


def test_a_piped_module_has_a_limit(t):
    expect(t.run("staprun", "--piped", "module", stdin=((256 << 20) + 1).to_bytes(8, "little")), None, 1, "256 MiB")
    expect(t.run("staprun", "--piped", "module", stdin=(9).to_bytes(8, "little") + b"x"), None, 1, "ended before")
