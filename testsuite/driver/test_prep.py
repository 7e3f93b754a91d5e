# SPDX-License-Identifier: GPL-2.0-or-later
"""stap-prep, and the errors that point to it."""
import re
import shutil

from harness.tools import expect, options, quote


def standings(result):
    lines = re.findall(r"^(ok|note|LACKING) +(.{14})", result.stdout, re.M)
    return {name.strip(): standing for standing, name in lines}


def with_only(t, *programs):
    """An environment whose PATH has these, and an apt-get that notes its arguments."""
    (t.folder / "path").mkdir()
    for program in programs:
        (t.folder / "path" / program).symlink_to(shutil.which(program))
    (t.folder / "path/apt-get").write_text(f'#!/bin/sh\necho "$@" >>{quote(t.folder / "asked")}\n')
    (t.folder / "path/apt-get").chmod(0o755)
    return {"PATH": str(t.folder / "path")}


@options(each_kernel=True)
def test_a_kernel_that_is_ready(t):
    found = standings(expect(t.run("stap-prep", t.kernel)))
    assert [found[name] for name in ("headers", "make", "compiler", "options", "symbols")] == ["ok"] * 5, found
    assert found["BTF"] == ("ok" if t.has_option("DEBUG_INFO_BTF_MODULES") else "note"), found


def test_headers_are_installed_only_when_asked(t):
    environment = with_only(t, "make")
    result = expect(t.run(t.program("stap-prep"), "-r", "4.0.0-gone", env=environment), status=1)
    assert standings(result)["headers"] == "LACKING" and "linux-headers-4.0.0-gone" in result.stdout, result
    assert not (t.folder / "asked").exists()
    expect(t.run(t.program("stap-prep"), "--install", "-r", "4.0.0-gone", env=environment), status=1)
    assert re.match(r"install .* linux-headers-4.0.0-gone\n", (t.folder / "asked").read_text())
    expect(t.run("stap", "-r", "4.0.0-gone", "-p4", "-e", "probe begin { exit() }"), "", 1, "stap-prep --install")


@options(kernels=["6.1"])
def test_a_missing_compiler(t):
    """A kernel of another suite is unpacked with its compiler, so this one is in a root that has only the kernel."""
    release, tree, root = t.kernel_paths()
    (t.folder / "root/usr/src").mkdir(parents=True)
    expect(t.run("cp", "-as", tree, t.folder / "root/usr/src"))
    expect(t.run("cp", "--remove-destination", f"{tree}/Makefile", t.folder / "root/usr/src" / tree.split("/")[-1]))
    (t.folder / "root/boot").symlink_to(root + "boot")
    environment = {**with_only(t, "make"), "TAPWRIGHT_KERNELS": str(t.folder / "root")}
    result = expect(t.run(t.program("stap-prep"), release, env=environment), status=1)
    assert standings(result)["compiler"] == "LACKING" and result.stdout.endswith(" gcc-12\n"), result
    expect(t.run(t.program("stap"), "-r", release, "--disable-cache", "-p4", "-e", "probe begin { exit() }",
                 env=environment), "", 1, "stap-prep -r")


@options(stock_only=True, x86_only=True, guest=["-k", "lockdown=integrity"], slow=True)
def test_lockdown(t):
    result = yield "mount -t securityfs none /sys/kernel/security; SYSTEMTAP_DIR=/none stap-prep"
    found = standings(expect(result, status=1))
    assert (found["loading"], found["lockdown"], found["signing"]) == ("ok", "note", "LACKING"), result
