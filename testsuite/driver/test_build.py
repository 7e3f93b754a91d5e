# SPDX-License-Identifier: GPL-2.0-or-later
"""The cache, and the short cuts past kbuild."""
import concurrent.futures
import os
import pathlib

from harness import SOURCE, expect, options

HELLO = 'probe oneshot { println("hello") }'


@options(each_kernel=True, sample=True)
def test_replayed_commands_give_what_kbuild_does(t):
    t.module("-e", HELLO)
    script = f'probe kernel.function("vfs_read") {{ println($count, "{os.getpid()}") }}'
    # A replay that fails falls back on make, which only the time would show.
    assert "Running make" not in expect(t.stap("-vv", "-p4", "-m", "same", "-e", script)).stderr
    replayed = (t.folder / "same.ko").read_bytes()
    assert replayed == t.module("--plain-kbuild", "-e", script, name="same").read_bytes()


@options(slow=True, in_matrix=True)
def test_cache_is_shared_keyed_repaired_and_bounded(t):
    cache = t.folder / "a home" / "tapwright" / "cache"

    def build(*arguments):
        result = t.stap("-v", "-p4", "-e", HELLO, *arguments, env={"SYSTEMTAP_DIR": str(t.folder / "a home")})
        assert pathlib.Path(t.folder, expect(result).stdout.strip()).exists()
        return "using cached" in result.stderr

    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(build, ["-DONE", "-DTWO"]))
    assert build("-DONE") and build("-DTWO")
    assert not build("-DMAXSTRINGLEN=64")
    for entry in cache.glob("module-*"):
        entry.write_bytes(entry.read_bytes()[:1000])
    assert not build("-DONE") and build("-DONE")
    (cache / "cache_mb_limit").write_text("1\n")
    build("-DTHREE")
    assert sum(entry.stat().st_size for entry in cache.iterdir() if "index" not in entry.name) <= (1 << 20) + 2
    (cache / "index-1.sqlite").write_text("not a database" * 100)
    result = t.stap("-p2", "-e", HELLO, env={"SYSTEMTAP_DIR": str(t.folder / "a home")})
    expect(result, stderr="damaged")


@options(slow=True)
def test_another_build_of_one_release_misses_the_cache(t):
    tree = t.folder / "tree"
    tree.mkdir()
    original = pathlib.Path(t.kernel_paths()[1])
    for entry in original.iterdir():
        (tree / entry.name).symlink_to(entry.resolve())

    def cached():
        return "using cached" in expect(t.run("stap", "-r", tree, "-vp4", "-m", "m", "-e", HELLO)).stderr

    cached()
    assert cached()
    (tree / "Module.symvers").unlink()
    (tree / "Module.symvers").write_bytes((original / "Module.symvers").read_bytes())
    assert not cached()


def test_installed_and_moved(t):
    expect(t.run("make", "-s", "-C", t.build, "install", f"DESTDIR={t.folder}/staged"))
    prefix = next((t.folder / "staged").rglob("bin/stap")).parents[1].rename(t.folder / "moved here")
    kept = expect(t.run(prefix / "bin/stap", "-r", t.kernel, "-kp4", "-m", "m", "-e", HELLO)).stderr.split('"')[1]
    runtime = (pathlib.Path(kept) / "runtime").resolve()
    t.run("rm", "-r", kept)
    assert runtime == prefix / "share/tapwright/runtime" and SOURCE not in runtime.parents


def test_statements_that_differ_in_literals_share_code(t):
    def functions(count):
        statements = "".join(f'a[{n}] <<< {n}; printf("{n} %d", pid() + {n});' for n in range(count))
        return expect(t.stap("-p3", "-e", f"global a probe timer.s(1) {{ {statements} }}")).stdout.count("\n{\n")

    assert functions(1000) == functions(100)


def test_a_long_build_shows_progress_on_a_terminal(t):
    (t.folder / "bin").mkdir()
    (t.folder / "bin/make").write_text("#!/bin/sh\nuntil grep -q still ~/seen; do sleep 0.1; done; exit 1\n")
    (t.folder / "bin/make").chmod(0o755)
    command = f"{t.program('stap')} -r {t.kernel} --disable-cache -p4 -e 'probe begin {{ exit() }}'"
    t.run("script", "-qfc", command, "seen", timeout=60, env={
        "PATH": f"{t.folder}/bin:/usr/bin:/bin", "HOME": str(t.folder), "TAPWRIGHT_KERNELS": t.kernel_paths()[2]})
    assert "still compiling the module, after 2 s" in (t.folder / "seen").read_text()


@options(slow=True, kernels=["6.1"])
def test_a_filled_cache_spares_the_first_script(t):
    home = {"SYSTEMTAP_DIR": str(t.folder)}
    expect(t.run("stap-prep", "--fill-cache", "-r", t.kernel, env=home))
    for script in ['probe syscall.openat { println(execname(), argstr) }',
                   'global n probe kernel.function("vfs_read").return { n[ubacktrace()] <<< $return }']:
        assert "runtime" not in expect(t.stap("-v", "-p4", "-e", script, env=home)).stderr, script
