# SPDX-License-Identifier: GPL-2.0-or-later
"""stap --doc, completion in shells, and the TextMate grammar."""
import json
import os
import pty
import re
import select
import subprocess

from harness import SOURCE, expect


def test_entries_and_near_matches(t):
    for name, wanted in [("user_string_n", "user_string_n:string(addr:long, n:long)\n"),
                         ("function::pid", "current process"),
                         ("printf", "%d"), ("@count", "statistic"), ("vfs.read", "bytes_to_read"), ("NULL", "null"),
                         ("syscall.openat", "flags_str"), ("bytes_to_read", "vfs.readv"), ("biolatency", "Usage:")]:
        assert wanted in expect(t.stap("--doc", name)).stdout, name
    for name, near in ("exename", "execname"), ("timeofday", "gettimeofday_us"), ("vfs.raed", "vfs.read"):
        assert f" {near} " in expect(t.stap("--doc", name), status=1, stderr="nothing is named").stdout
    (t.folder / "own.stp").write_bytes(b"/**\r\n * sfunction own - Gives one\r\n * @n: unused\r\n */\r\n"
                                       b"function own(n) { }\r\n")
    expect(t.stap("-I", ".", "--doc", "own"), "own(n)\n    Gives one.\n\n    n: unused\n")


def test_every_global_and_macro_has_an_entry(t):
    entries = {entry["name"] for entry in json.loads(expect(t.stap("--dump-reference")).stdout)}
    shared = "".join(path.read_text() for path in (SOURCE / "tapsets").rglob("*.stpm"))
    own = "".join(path.read_text() for path in (SOURCE / "tapsets").rglob("*.stp"))
    lists = " ".join(re.findall(r"^global ((?:.*,\n)*.*)", own, re.M))
    names = re.findall(r"^@define ([a-z]\w*)", shared, re.M) + re.findall(r'(?<![\w"])[A-Za-z]\w*', lists)
    assert len(names) > 100 and not set(names) - entries, set(names) - entries


def typed_into(t, shell, setup, line):
    """The words of a command line after a Tab, as a real shell has them."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(shell, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True, cwd=t.folder,
                               env=t.environment({"SYSTEMTAP_RELEASE": t.kernel, "TERM": "xterm",
                                                  "ZDOTDIR": str(t.folder)}))
    seen = b""
    for text, mark in (f"{setup}; echo RE''ADY\n", b"READY"), (f"{line}\x01printf '<%s>' \x05; echo DO''NE\n", b"DONE"):
        os.write(ours, text.encode())
        while mark not in seen and select.select([ours], [], [], 60)[0]:
            seen += os.read(ours, 4096)
    process.kill()
    process.wait()
    return re.findall(r"<([^%<>]+)>", seen.decode())


def test_shells_complete_points_and_tools(t):
    for shell, setup in [(["bash", "--norc", "-i"], f"source {SOURCE}/completion/stap"),
                         (["zsh", "-f", "-i"],
                          f"bindkey -e; fpath+={SOURCE}/completion; autoload compinit; compinit -u -D")]:
        closing = "'" * (shell[0] == "zsh")  # Bash closes the quote itself.
        words = typed_into(t, shell, setup,
                           f"stap -l onesh\t -L 'kernel.function(\"vfs_readl\t{closing} --example biolat\t --skip\t")
        assert words == ["stap", "-l", "oneshot", "-L", 'kernel.function("vfs_readlink")', "--example", "biolatency",
                         "--skip-badvars"], (shell, words)


def test_the_textmate_grammar(t):
    rules = json.loads((SOURCE / "editors/vscode/stap.tmLanguage.json").read_text())["patterns"]

    def scope(text):
        return next(rule.get("name") or rule["contentName"]
                    for rule in rules if re.match(rule.get("match") or rule["begin"], text))

    lexer = (SOURCE / "translator/syntax/lexer.c").read_text()
    keywords = re.findall(r'"(\w+)"', lexer.split("lex_keywords[]")[1].split("}")[0])
    assert len(keywords) == 20 and all(scope(word).startswith(("keyword", "storage")) for word in keywords)
    assert [scope(text).split(".")[0] for text in ("$#", "# a", '"', "%{", "0x1f", "f(")] == \
        ["variable", "comment", "string", "meta", "constant", "entity"]
