# SPDX-License-Identifier: GPL-2.0-or-later
"""A bundle outlives the kernels that it was made for."""
import pathlib
import shutil

from harness.production import altered, outcomes, release, steps
from harness.tools import KERNELS, SOURCE, expect, options, quote

OLD, NEW = KERNELS
FILL = """global rows
probe begin { for (i = 0; i < 2500; i++) rows[i] = i; println(greeting(), @1, " ", rows[2499]); exit() }"""
ROOMY = "-DMAXMAPENTRIES=5000"
on_the_new_kernel = options(kernels=[NEW])


def make_bundle(t, *more):
    """From files that are then removed. The tapset for the new kernel is not read for the old."""
    sources = t.folder / "sources"
    for folder, word in ("", "old"), (NEW, "new"):
        (sources / "tapsets" / folder).mkdir(parents=True)
        (sources / "tapsets" / folder / "greeting.stp").write_text(f'function greeting() {{ return "{word} " }}')
    (sources / "fill.stp").write_text(FILL)
    expect(t.run("stap", "--bundle", "../fill.bundle", "-r", OLD, "-I", "tapsets", ROOMY, *more, "--", "fill.stp",
                 "-it's", cwd=sources))
    shutil.rmtree(sources)
    return t.folder / "fill.bundle"


def update(t, *more, **settings):
    return t.run("stap", "--update-bundle", "fill.bundle", *more, **settings)


@on_the_new_kernel
def test_an_update_builds_the_same_way(t):
    bundle = make_bundle(t)
    (t.folder / "rc").write_text("-DMAXMAPENTRIES=10\n")
    expect(update(t, "-r", "2.6", "-r", NEW, "-r", OLD, env={"SYSTEMTAP_DIR": str(t.folder)}),
           f"{bundle}: added {release(t, NEW)}\n", 1, "cannot build for 2.6")
    before = bundle.read_bytes()
    expect(update(t, "-r", NEW), "")
    expect(update(t, "-r", NEW, "-g"), "", 1, "takes no -g")
    assert bundle.read_bytes() == before
    assert expect(t.run("staprun", "--info", bundle)).stdout.count("script:    fill.stp\n") == 2
    expect((yield "staprun fill.bundle"), "new -it's 2499\n")


@on_the_new_kernel
def test_options_cannot_drift(t):
    def add(*more):
        return t.run("stap", "--bundle", "b", *more, "-e", "probe oneshot { }")
    expect(add("-r", OLD, ROOMY, "-u"))
    before = (t.folder / "b").read_bytes()
    for drift in [], [ROOMY], [ROOMY, "-ug"], ["-u", "-DMAXMAPENTRIES=1"]:
        expect(add("-r", NEW, *drift), "", 1, rf"built with other options \({ROOMY} -u\)")
    assert (t.folder / "b").read_bytes() == before
    expect(add("-uv", "-r", NEW, "-D", "MAXMAPENTRIES=5000"))
    expect(add("-r", NEW, "-r", OLD))


@on_the_new_kernel
def test_a_signed_bundle_stays_signed(t):
    make_bundle(t)
    for keys in "ours", "other":
        expect(t.run("stap-sign", "keygen", "--db", keys, "--name", keys))
    expect(t.run("stap-sign", "sign", "--db", "ours", "fill.bundle"))
    expect(update(t, "-r", NEW, "--sign-module=other"), "", 1, "signed by .*ours")
    expect(update(t, "-r", NEW, "--sign-module=ours"))
    assert expect(t.run("stap-sign", "verify", "--db", "ours", "fill.bundle")).stdout.count("signed by CN=ours") == 2


@on_the_new_kernel
def test_source_can_be_withheld(t):
    assert b"rows[i] = i" in make_bundle(t).read_bytes()
    assert b"rows[i] = i" not in make_bundle(t, "--withhold-source").read_bytes()
    expect(update(t, "-r", NEW), "", 1, "does not keep its script")


@options(kernels=[NEW], slow=True, timeout=1500)
def test_the_hook_and_coverage(t):
    """The host, here a guest, has both kernels installed."""
    make_bundle(t)
    old, new = release(t, OLD), release(t, NEW)
    root = pathlib.Path(t.kernel_paths()[2])
    module = t.module("-e", "probe oneshot { }")
    build_id = t.run("staprun", "--info", module).stdout.split("build id:")[1].split()[0]
    altered(module, "other.ko", build_id.encode(), b"0" * len(build_id))
    hook = SOURCE / "service/kernel-hook"
    script = "\n".join([
        "set -e; for folder in /boot /var/lib; do mount -t tmpfs none $folder; done",
        "mkdir /var/lib/tapwright /var/lib/upper /var/lib/work; cp fill.bundle /var/lib/tapwright",
        "mount -t overlay -o lowerdir=/usr/lib,upperdir=/var/lib/upper,workdir=/var/lib/work none /usr/lib",
        "mkdir -p /lib/modules; mount -t tmpfs none /lib/modules",
        *(quote("ln", "-s", root / f"boot/vmlinuz-{name}", "/boot") + f"; mkdir /lib/modules/{name}"
          for name in (old, new)), "mkdir /lib/modules/removed; set +e",
        steps(before="staprun --covers fill", rebuilt=f"staprun --covers={new} other.ko",
              lone=f"staprun --covers={new} {module.name}", image=quote(hook, new, "/boot/image"),
              headers=quote("ln", "-s", t.kernel_paths()[1], f"/lib/modules/{new}/build") + "; " + quote(hook, new),
              after="staprun --covers fill")])
    outcome = outcomes(t, (yield quote("unshare", "-m", "sh", "-c", script)))
    expect(outcome("before"), f"{old}: covered\n{new}: NOT covered\n", 1)
    expect(outcome("rebuilt"), f"{new}: NOT covered: the module is for another build of this release\n", 1)
    expect(outcome("lone"), f"{new}: covered\n")
    expect(outcome("image"), "", 0, "fill.bundle will not start on")
    expect(outcome("headers"), "", 0, "fill.bundle: added")
    expect(outcome("after"), f"{old}: covered\n{new}: covered\n")
