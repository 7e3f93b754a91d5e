# SPDX-License-Identifier: GPL-2.0-or-later
"""stap-sign, with OpenSSL and a Secure Boot kernel as the judges."""
import pathlib
import shutil

from harness.production import altered, bare_root, outcomes, qemu_options, steps
from harness.tools import KERNELS, expect, options

SCRIPT = 'global reads probe kernel.function("vfs_read") { reads++ } probe end { if (reads) println("as signed") }'
# Debian's firmware for tests trusts this published key.
TEST_KEY = pathlib.Path("/usr/share/ovmf/PkKek-1-snakeoil")
FIRMWARE = pathlib.Path("/usr/share/OVMF")
TRAILER = 40


def sign(t, action, database, *arguments):
    return t.run("stap-sign", action, "--db", database, *arguments)


def pack_test_key(t, password, *flags):
    (t.folder / "password").write_text(password + "\n")
    expect(t.run("openssl", "pkey", "-in", f"{TEST_KEY}.key", "-passin", "pass:snakeoil", "-out", "test.key"))
    expect(t.run("openssl", "pkcs12", "-export", "-in", f"{TEST_KEY}.pem", "-inkey", "test.key", "-passout",
                 "file:password", "-out", "test.p12", *flags))


def test_openssl_accepts_our_signature(t):
    module = t.module("-e", SCRIPT)
    body = module.read_bytes()
    expect(sign(t, "keygen", "keys", "--name", "Build, Inc."))
    for path in t.folder / "keys", *(t.folder / "keys").iterdir():
        assert not path.stat().st_mode & 0o77, path
    expect(sign(t, "export", "keys", "key.der"))
    assert expect(sign(t, "export", "keys")).raw == (t.folder / "key.der").read_bytes()
    expect(t.run("openssl", "x509", "-inform", "der", "-in", "key.der", "-out", "key.pem"))
    # A second signature replaces the first.
    expect(sign(t, "sign", "keys", module, module))
    signed = module.read_bytes()
    assert signed.startswith(body) and signed.endswith(b"~Module signature appended~\n")
    assert int.from_bytes(signed[-32:-28], "big") == len(signed) - len(body) - TRAILER
    (t.folder / "body").write_bytes(body)
    (t.folder / "signature").write_bytes(signed[len(body):-TRAILER])
    expect(t.run("openssl", "cms", "-verify", "-binary", "-inform", "der", "-in", "signature", "-content", "body",
                 "-certfile", "key.pem", "-CAfile", "key.pem", "-purpose", "any", "-out", "/dev/null"))
    assert 'signer:    CN="Build, Inc."' in expect(t.run("staprun", "--info", module)).stdout


def test_verify(t):
    for database in "keys", "others":
        expect(sign(t, "keygen", database))
    module = t.module("--sign-module=keys", "-e", SCRIPT, name="good")
    expect(sign(t, "verify", "keys", "good.ko"), "good.ko: signed by CN=Tapwright module signing\n")
    cached = expect(t.stap("-p4", "--sign-module=keys", "-e", SCRIPT)).stdout.strip()
    expect(t.stap("-p4", "-e", SCRIPT))
    expect(sign(t, "verify", "keys", cached))
    expect(sign(t, "verify", "others", module), "", 1, "whose certificate is not in others")
    expect(sign(t, "verify", "keys", t.module("-e", SCRIPT)), "", 1, "is not signed")
    expect(sign(t, "verify", "keys", altered(module, "a.ko", b"as signed", b"as forged")), "", 1, "changed after")
    data = module.read_bytes()
    for length in b"\xff\xff\xff\xff", b"\0\0\0\0", b"\0\0\0\x10":
        (t.folder / "a.ko").write_bytes(data[:-32] + length + data[-28:])
        expect(sign(t, "verify", "keys", "a.ko"), "", 1, "signature of a.ko is damaged")
    expect(sign(t, "export", "keys", "-o", "key.der"))
    expect(sign(t, "trust", "others", "key.der"))
    expect(sign(t, "verify", "others", module))
    expect(sign(t, "distrust", "others", "key.der"))
    expect(sign(t, "verify", "others", module), "", 1, "not in others")
    expect(sign(t, "distrust", "others", "key.der"), "", 1, "not in the database")


def test_keys(t):
    wanted = expect(t.run("openssl", "x509", "-in", f"{TEST_KEY}.pem", "-outform", "der")).raw
    old = ["-keypbe", "PBE-SHA1-3DES", "-certpbe", "PBE-SHA1-3DES", "-macalg", "sha1", "-name", "old"]
    for database, password, flags in ("new", "pässword", []), ("old", "secret", old):
        pack_test_key(t, password, *flags)
        expect(sign(t, "import", database, "test.p12"), "", 1, "password is wrong")
        expect(sign(t, "import", database, "test.p12", "--password-file", "password"))
        assert expect(sign(t, "export", database)).raw == wanted
    expect(sign(t, "keygen", "new"), "", 1, "already has a key")
    pack_test_key(t, "secret", "-nokeys")
    expect(sign(t, "import", "none", "test.p12", "--password-file", "password"), "", 1, "no private key")
    expect(sign(t, "import", "none", "password"), "", 1, "cannot read the PKCS#12 file")
    expect(sign(t, "export", "none"), "", 1, "no signing key")
    expect(sign(t, "keygen", "none", "--name", "x" * 65), "", 1, "1 to 64 bytes")
    expect(sign(t, "sign", "new", "password"), "", 1, "not a kernel module")
    expect(t.stap("-p4", "--sign-module=absent", "-e", SCRIPT), "", 1, "stap-sign keygen")
    home = {"XDG_DATA_HOME": str(t.folder / "data")}
    expect(t.run("stap-sign", "keygen", env=home))
    expect(t.stap("-p4", "-m", "m", "--sign-module", "-e", SCRIPT, env=home))
    expect(sign(t, "verify", "data/tapwright/keys", "m.ko"))


def prepare_secure_boot(t):
    """The same kernel, in a root where its image is signed for the firmware."""
    release, _, root = t.kernel_paths()
    pack_test_key(t, "secret")
    (t.folder / "root/boot").mkdir(parents=True)
    for name in "usr", "lib":
        (t.folder / "root" / name).symlink_to(root + name)
    image = f"boot/vmlinuz-{release}"
    expect(t.run("sbsign", "--key", "test.key", "--cert", f"{TEST_KEY}.pem", "--output", "root/" + image, root + image))
    shutil.copy(FIRMWARE / "OVMF_VARS_4M.snakeoil.fd", t.folder / "variables.fd")


def secure_boot(t, command):
    return t.run("stap-vm", "-r", t.kernel_paths()[0], "-s", t.folder, "-c", "1", "-m", "512", *qemu_options(
        "-machine", "smm=on", "-global", "driver=cfi.pflash01,property=secure,value=on",
        "-drive", f"if=pflash,format=raw,readonly=on,file={FIRMWARE}/OVMF_CODE_4M.snakeoil.fd",
        "-drive", f"if=pflash,format=raw,file={t.folder}/variables.fd"), "--", "sh", "-c", command,
        env={"TAPWRIGHT_KERNELS": str(t.folder / "root")})


def check_secure_boot(t):
    prepare_secure_boot(t)
    expect(sign(t, "import", "enrolled", "test.p12", "--password-file", "password"))
    expect(sign(t, "keygen", "stranger"))
    good = t.module("--sign-module=enrolled", "-e", SCRIPT, name="good")
    modules = [good, t.module("-e", SCRIPT, name="plain"), altered(good, "changed.ko", b"as signed", b"as forged"),
               t.module("--sign-module=stranger", "-e", SCRIPT, name="unknown")]
    outcome = outcomes(t, secure_boot(t, bare_root(t, *modules) + " || exit\n" + steps(
        lockdown="mount -t securityfs none /sys/kernel/security && cat /sys/kernel/security/lockdown",
        **{module.stem: f"/usr/sbin/chroot /run/bare /staprun {module.name} -o /out -c '/staprun -V' >/dev/null && "
                        "cat /run/bare/out" for module in modules})))
    expect(outcome("lockdown"), "none [integrity] confidentiality\n")
    expect(outcome("good"), "as signed\n")
    expect(outcome("plain"), "", 1, "loads only signed modules.*plain.ko is not signed.*stap-sign")
    expect(outcome("changed"), "", 1, "changed after it was signed by O=SnakeOil")
    expect(outcome("unknown"), "", 1, "does not trust the key.*CN=Tapwright.*mokutil --import")


@options(kernels=KERNELS[:1], stock_only=True, slow=True, in_matrix=True)
def test_secure_boot(t):
    check_secure_boot(t)


@options(kernels=KERNELS[1:], slow=True, stock_only=True)
def test_secure_boot_on_later_kernels(t):
    check_secure_boot(t)


@options(each_kernel=True, slow=True, stock_only=True)
def test_a_generated_key_works_once_enrolled(t):
    prepare_secure_boot(t)
    expect(sign(t, "keygen", "keys"))
    expect(sign(t, "export", "keys", "key.der"))
    t.module("--sign-module=keys", "-e", 'probe oneshot { println("enrolled") }', name="ours")
    expect(t.run("sbsiglist", "--owner", "00000000-0000-4000-8000-000000000001", "--type", "x509", "--output",
                 "key.list", "key.der"))
    expect(t.run("sbvarsign", "--key", "test.key", "--cert", f"{TEST_KEY}.pem", "--include-attrs", "--output",
                 "key.update", "db", "key.list"))
    variables = "/sys/firmware/efi/efivars"
    expect(secure_boot(t, f'/sbin/modprobe -d "$TAPWRIGHT_MODULE_ROOT" efivarfs; mount -t efivarfs none {variables} && '
                          f"db=$(echo {variables}/db-*) && chattr -i $db && dd if=key.update of=$db bs=64k"))
    expect(secure_boot(t, "staprun ours.ko"), "enrolled\n")
