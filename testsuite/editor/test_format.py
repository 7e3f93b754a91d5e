# SPDX-License-Identifier: GPL-2.0-or-later
"""stap --format."""
import re

from harness import SOURCE, expect, options
from harness.peers import Peers

TIDY = (SOURCE / "testsuite/editor/data/tidy.stp").read_text()


def formatted(t, text, *arguments):
    return expect(t.stap("--format", *arguments, "-", stdin=text if isinstance(text, bytes) else text.encode())).raw


def test_any_layout_gives_the_one(t):
    def outside_text(change):
        parts = re.split(r'((?:#|//).*\n|"[^"]*"|%\{[^%]*%\}|/\*.*\*/\n|\n\n|@x \* 2)', TIDY)
        return "".join(part if at % 2 else change(part) for at, part in enumerate(parts))

    for text in (TIDY, outside_text(lambda code: re.sub(r"\s+", "  ", code)),
                 outside_text(lambda code: re.sub(r"([(,{])(?!$)", r"\1\n ", code).replace(" = ", "="))):
        assert formatted(t, text).decode() == TIDY, formatted(t, text).decode()


def test_files_as_editors_save_them(t):
    assert formatted(t, b"\xef\xbb\xbf# a \r\nprobe end{f()}") == b"\xef\xbb\xbf# a\r\nprobe end { f() }\r\n"
    assert formatted(t, b"# a\rprobe end{f()}\r") == b"# a\nprobe end { f() }\n"
    assert formatted(t, b'probe $1{f("\xe9",@2)}') == b'probe $1 { f("\xe9", @2) }\n'


def test_checking_and_writing(t):
    texts = {"untidy.stp": "probe end{f()}", "broken.stp": "probe end { f( }", "tidy.stp": TIDY,
             "joined.stp": "@define p(a, b) %( probe @a@b { } %) @p(e,nd)"}
    for name, text in texts.items():
        (t.folder / name).write_text(text)
    (t.folder / "untidy.stp").chmod(0o755)
    assert "tidy.stp is" not in expect(t.stap("--format=check", *texts), "", 1,
                                       "untidy.stp is not").stderr.replace("untidy", "")
    expect(t.stap("--format=write", *texts), "", 1, ["broken.stp:1:16", "joined.stp is left as it is"])
    assert {name: (t.folder / name).read_text() for name in texts} == texts | {"untidy.stp": "probe end { f() }\n"}
    assert (t.folder / "untidy.stp").stat().st_mode & 0o111
    expect(t.stap("--format", "-e", "probe $1 " + "{" * 3000 + "}" * 3000), status=1, stderr="nests")


def check_scripts(t, paths):
    """Copies keep their folders apart. Returns how many were formatted."""
    def meaning(path):
        result = t.stap("-g", "-p1", path, *"1 2 3 4 5 6 7 8".split())
        return result.status, result.raw.split(b"\n", 2)[2:]

    copies = {path: t.folder / f"{at}{path.suffix}" for at, path in enumerate(paths)}
    for path, copy in copies.items():
        copy.write_bytes(path.read_bytes())
    refused = t.stap("--format=write", *copies.values()).stderr
    kept = {path: copy for path, copy in copies.items() if str(copy) not in refused}
    assert all(meaning(path)[0] for path in copies.keys() - kept.keys()), refused
    expect(t.stap("--format=check", *kept.values()))
    for path, copy in kept.items():
        assert b"".join(path.read_bytes().split()) == b"".join(copy.read_bytes().split()), path
        assert path.read_bytes() == copy.read_bytes() or meaning(path) == meaning(copy), path
    return len(kept)


def test_every_script_in_the_tree(t):
    paths = [path for top in ("tapsets", "examples", "doc", "testsuite")
             for path in sorted((SOURCE / top).rglob("*.stp*"))]
    assert check_scripts(t, paths) > 250


@options(slow=True, kernels=["6.1"])
def test_systemtaps_examples(t):
    paths = sorted(path for path in Peers(t).examples.rglob("*") if path.suffix in (".stp", ".stpm"))
    assert check_scripts(t, paths) > 200
