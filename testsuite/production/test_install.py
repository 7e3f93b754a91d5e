# SPDX-License-Identifier: GPL-2.0-or-later
"""Each way to install runs the README's example once the sources are gone."""
import re
import shlex
import shutil

from harness.tools import SOURCE, expect, options, quote

PATIENCE = 3000
GREETER = 'global who = "nobody" probe begin { println("hello ", who) } probe end { println("bye") }'


def check_out(t):
    """What a clone would have, with the changes that are not yet committed."""
    listing = t.run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=SOURCE)
    for name in filter(None, expect(listing).stdout.split("\0")):
        (t.folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SOURCE / name, t.folder / "source" / name, follow_symlinks=False)


def shell(t, command):
    return expect(t.run("sh", "-ec", command, timeout=PATIENCE))


def make_install(t, tree):
    shell(t, f"cd {tree} && ./configure -q --prefix={quote(t.folder / 'usr')} CFLAGS=-O0 && make -s -j2 install")


def check_installation(t):
    shutil.rmtree(t.folder / "source")
    assert not [path for path in (t.folder / "usr").rglob("*") if path.lstat().st_mode & 0o6000]
    script = shlex.split(re.search(r"-e ('probe oneshot.*?')", (SOURCE / "README.md").read_text())[1])[0]
    greeting = re.search('"(.*)"', script)[1]
    expect(t.run(t.folder / "usr/bin/stap", f"--vm={t.kernel}", "-e", script), greeting + "\n")


@options(slow=True)
def test_from_a_clone(t):
    check_out(t)
    shell(t, "cd source && autoreconf --install")
    make_install(t, "source")
    check_installation(t)


@options(slow=True)
def test_from_the_tarball(t):
    check_out(t)
    shell(t, "cd source && autoreconf --install && ./configure -q && make -s dist && tar xf tapwright-*.tar.gz")
    assert list(t.folder.glob("source/tapwright-*/debian/rules"))
    make_install(t, "source/tapwright-*/")
    check_installation(t)


@options(slow=True)
def test_from_debian_packages(t):
    check_out(t)
    shell(t, "cd source && DEB_BUILD_OPTIONS='noopt noautodbgsym parallel=2' dpkg-buildpackage -b -us -uc")
    runtime, translator = (next(t.folder.glob(f"{name}_*.deb")) for name in ("tapwright-runtime", "tapwright"))
    needs = expect(t.run("dpkg-deb", "-f", runtime, "Depends")).stdout
    assert not re.search(r"(^|, )(gcc|make|binutils|linux-headers)", needs), needs
    held = expect(t.run("dpkg-deb", "-c", runtime)).stdout
    for path in "viewer/flamegraph.js", "etc/kernel/postinst.d/tapwright", "etc/kernel/header_postinst.d/tapwright":
        assert path in held, held
    for package in runtime, translator:
        expect(t.run("dpkg", "-x", package, "."))
    check_installation(t)
    # dpkg itself installs them in a guest, whose changes are thrown away.
    t.module("-e", GREETER, name="greeter")
    overlays = "".join(f"mkdir /run/{name} /run/{name}.work; mount -t overlay -o lowerdir=/{name},upperdir=/run/{name},"
                       f"workdir=/run/{name}.work none /{name}; " for name in ("usr", "etc", "var"))
    expect(t.run("stap-vm", "-r", t.kernel, "--", "sh", "-ec", overlays + "PATH=/usr/sbin:/usr/bin:/sbin:/bin; " +
                 quote("/usr/bin/dpkg", "--force-conflicts", "--force-overwrite", "--no-triggers", "-i",
                       runtime, translator) +
                 " >&2; staprun greeter.ko who=dpkg -c true; stap -V | cut -c -14"),
           "hello dpkg\nbye\nTapwright stap\n")


@options(slow=True)
def test_from_rpm_packages(t):
    check_out(t)
    shell(t, "cd source && autoreconf --install && ./configure -q && make -s dist && mv tapwright-*.tar.gz ..")
    # Debian's rpm knows nothing of what dpkg has installed.
    shell(t, 'rpmbuild --quiet --nodeps -tb -D "_topdir $PWD/rpm" -D "optflags -O0" tapwright-*.tar.gz')
    runtime, translator = (next(t.folder.glob(f"rpm/RPMS/*/{name}-[0-9]*.rpm"))
                           for name in ("tapwright-runtime", "tapwright"))
    held = expect(t.run("rpm", "-qlp", runtime)).stdout
    assert "/usr/bin/staprun\n" in held and "95-tapwright.install" in held and "/usr/bin/stap\n" not in held, held
    for package in runtime, translator:
        shell(t, f"rpm2archive - <{quote(package)} | tar xz")
    check_installation(t)
