# SPDX-License-Identifier: GPL-2.0-or-later
"""stap --language-server."""
import json
import pathlib
import random
import shutil

from harness import SOURCE, expect, options
from harness.editor import Editor, position_of, text_of

DATA = pathlib.Path(__file__).parent / "data"


def errors(editor, text, **settings):
    return [(text_of(text, one["range"]), one["severity"], one["message"]) for one in editor.open(text, **settings)]


def test_errors_are_where_they_are(t):
    with Editor(t) as editor:
        (place, severity, message), = errors(editor, '# é\r\nprobe begin { print("😀é", exename()) }')
        assert (place, severity) == ("exename", 1) and "execname" in message
        found = errors(editor, 'probe begin { x = }\nfunction f() { ( }\nprobe nowhere { }\nprobe end { f(); g() }')
        assert [place for place, _, _ in found] == ["}", "}", "nowhere", "g"], found
        assert errors(editor, 'probe kernel.function("vfs_read") { print($file->f_nothing) }')[0][0] == "f_nothing"
        assert [one[:2] for one in errors(editor, "global unused probe begin { print(1) }")] == [("unused", 2)]
        assert errors(editor, "function for_others() { return absent() }")[0][0] == "absent"
        for sound in ("", "function for_others() { return 1 }", "probe $1, process(@2).mark(@3) { print($4, @5) }",
                      'probe process.function("f") { print(%{ 1 %}) }', (SOURCE / "examples/tcplife.stp").read_text()):
            assert errors(editor, sound) == [], sound
        assert errors(editor, "@define a %( 1 %)", uri="file:///own.stpm") == []


def test_changes_come_in_parts(t):
    with Editor(t) as editor:
        text = 'probe begin { print("😀", pi()) }'
        assert editor.open(text)
        end = position_of(text, text.index("()"))
        editor.notify("textDocument/didChange", textDocument={"uri": editor.URI, "version": 2},
                      contentChanges=[{"range": {"start": end, "end": end}, "text": "d"}])
        assert editor.receive()["params"] == {"uri": editor.URI, "version": 2, "diagnostics": []}


def test_completion_of_probe_points(t):
    (t.folder / "own.c").write_text("#include <sys/sdt.h>\nint main(void) { STAP_PROBE(own, reached); return 0; }")
    program = t.compile("own.c")
    with Editor(t) as editor:
        assert {"begin", "kernel", "syscall", "vfs"} <= editor.choices("probe |").keys()
        assert set(editor.choices("probe begin, kernel.tr| { }")) == {"trace", "tracepoint"}
        assert {"return", "call"} <= editor.choices('probe kernel.function("f").|').keys()
        assert "openat" in editor.choices("probe syscall.op|") and \
            "own" in editor.choices("probe my.own = end {} probe my.|")
        assert {"vfs_read", "vfs_readlink"} <= editor.choices('probe kernel.function("vfs_rea|').keys()
        assert "sched_switch" in editor.choices('probe kernel.trace("sched_sw|") { }')
        assert "sched:sched_switch" in editor.choices('probe kernel.trace("sched:|") { }')
        assert "main" in editor.choices(f'probe process("{program}").function("|')
        assert set(editor.choices(f'probe process("{program}").mark("|")')) == {"reached"}
        assert str(program) in editor.choices(f'probe process("{t.folder}/ow|')
        assert editor.ask("completion", 'probe kernel.function("|')["result"]["isIncomplete"]


def test_completion_in_a_half_written_handler(t):
    read = 'probe kernel.function("vfs_read") { '
    with Editor(t) as editor:
        assert editor.choices(read + "if ($|")["$file"] == "struct file*"
        assert "f_inode" in editor.choices(read + 'printf("%d", $file->|')
        assert "i_ino" in editor.choices(read + "node = $file->f_inode; for (i = node->i_|\n}\nprobe end { }")
        assert "tgid" in editor.choices('function f(task) { return @cast(task, "task_struct")->tg|')
        assert "comm" in editor.choices("probe begin { task_current()->real_parent->co| }")
        assert {"$prev", "$next_comm"} <= editor.choices('probe kernel.trace("sched_switch") { $| }').keys()
        assert editor.choices("probe syscall.openat { println(file|")["filename"] == "string"
        own = editor.choices("global exe_count function exe_of(a:long) { } probe begin { exe_local = 1; exe|")
        assert {"exe_count", "exe_local", "execname"} <= own.keys() and own["exe_of"] == "exe_of(a:long)"
        assert {"@hist_log", "@hist_own"} <= editor.choices("@define hist_own %( 1 %) probe begin { print(@hi|").keys()
        assert not editor.choices("probe begin { # exe|") and not editor.choices('probe begin { print("exe|')


def test_hover_and_signatures(t):
    with Editor(t) as editor:
        for marked, wanted in [
                ("probe begin { print(exec|name()) }", "execname:string()\n```\nThe name of the current thread"),
                ("global a probe begin { a|[1, execname()] <<< 1 }", "global a:stats [long, string]"),
                ("probe begin { lo|cal = execname(); print(local) }", "local:string"),
                ("function f(n) { return n . n } probe begin { print(|f(execname())) }", "f:string(n:string)"),
                ('probe kernel.function("vfs_read") { $cou|nt }', "$count:size_t"),
                ('probe kernel.function("vfs_read") { $file->f_ino|de }', "f_inode:struct inode*"),
                ("probe vfs.re|ad { }", "bytes_to_read"), ('probe kernel.fun|ction("f").call { }', "A kernel function"),
                ("probe vfs.read { bytes_to|_read }", "bytes_to_read:long"), ("probe end { @cou|nt(x) }", "How many")]:
            assert wanted in (shown := editor.ask("hover", marked)["result"]["contents"]["value"]), (marked, shown)
        assert editor.ask("hover", "probe begin { | }")["result"] is None
        call = editor.ask("signatureHelp", "probe begin { user_string_n(pid(), strlen(a[1, 2]), |")["result"]
        assert call["signatures"][call["activeSignature"]]["parameters"][call["activeParameter"]] == \
            {"label": "err_msg:string"}


def test_definitions(t):
    (t.folder / "my tapsets").mkdir()
    (t.folder / "my tapsets/own.stp").write_text("# é\nfunction own() { return 1 }\nprobe own.event = begin { }\n")
    with Editor(t, "-I", "my tapsets") as editor:
        for marked, file, line in [("probe begin { ow|n() }", "my%20tapsets/own.stp", 1),
                                   ("probe own.ev|ent { }", "own.stp", 2),
                                   ("global n\nfunction f(n) {\nreturn |n }", "script.stp", 1),
                                   ("\nglobal n\nprobe end { |n }", "script.stp", 1)]:
            place, = editor.ask("definition", marked)["result"]
            assert place["uri"].endswith(file) and place["range"]["start"]["line"] == line, (marked, place)
        for marked, name in ("probe begin { exec|name() }", "execname"), ("@to|ol", "tool"):
            place, = editor.ask("definition", marked)["result"]
            assert text_of(pathlib.Path(place["uri"][7:]).read_text(), place["range"]) == name


def renamed(editor, marked, name):
    reply = editor.ask("rename", marked, newName=name)
    if "error" in reply:
        return reply["error"]["message"]
    line = editor.text
    for edit in reversed(reply["result"]["changes"][editor.URI]):
        line = line[:edit["range"]["start"]["character"]] + edit["newText"] + line[edit["range"]["end"]["character"]:]
    return line


def test_references_and_renaming(t):
    script = 'global n function f(n) { return n } @define m %( n %) ' \
             'probe begin { n++; x = $a->n . "n" } probe end { f(x) }'
    with Editor(t) as editor:
        assert len(editor.ask("references", script.replace("n++", "|n++"),
                              context={"includeDeclaration": False})["result"]) == 2
        assert renamed(editor, script.replace("n++", "|n++"), "k") == \
            script.replace("global n", "global k").replace("%( n", "%( k").replace("n++", "k++")
        assert renamed(editor, script.replace("x =", "|x ="), "y") == script.replace("x =", "y =")
        assert renamed(editor, script.replace("f(x)", "|f(x)"), "g") == script.replace("f(", "g(")
        assert renamed(editor, "@define m(a) %( @a %) probe end { @|m(1) }", "w") == \
            "@define w(a) %( @a %) probe end { @w(1) }"
        for marked, name, refusal in [(script.replace("x =", "|x ="), "n", "in use"),
                                      ("probe end { |x = 1 }", "if", "cannot be"),
                                      ("probe end { |pid() }", "p", "not the script's"),
                                      ("function |f() { }", "pid", "in use"),
                                      ("probe vfs.read { print(|pos) }", "p", "not the script's"),
                                      ("function f(|a) %{ STAP_ARG_a; %}", "b", "embedded C")]:
            assert refusal in renamed(editor, marked, name), marked


def test_formatting(t):
    with Editor(t) as editor:
        edit, = editor.ask("formatting", '|probe begin{print("é")}')["result"]
        assert edit["newText"] == 'probe begin { print("é") }\n' and text_of(editor.text, edit["range"]) == editor.text
        assert "closing" in editor.ask("formatting", "|probe begin {")["error"]["message"]


def test_no_message_ends_it(t):
    with Editor(t) as editor:
        for body, code in [(b"{", -32700), (b"", -32700), (b"\xff\x00", -32700), (b"[" * 100000, -32700),
                           (b"[1]", -32600),
                           (b'{"id": 1, "method": 5}', -32600), (b'{"id": "a", "method": "b"}', -32601),
                           (b'{"id": 1, "method": "textDocument/hover", "params": [1]}', -32602),
                           (b" " * (64 << 20) + b"{}", -32700)]:
            editor.send(body)
            assert editor.receive()["error"]["code"] == code, body[:50]
        editor.server.stdin.write(b"stray words\r\n\r\nContent-Type: x\r\n")
        for method in "didOpen", "didChange", "didClose":
            editor.notify(f"textDocument/{method}", textDocument={"uri": 5}, contentChanges=7)
        assert editor.open('probe \0 "\\377" \ud800')
        editor.cursor = {"line": 1 << 40, "character": -1}
        assert "result" in editor.ask("hover")


def test_every_question_at_any_point_of_typing(t):
    chance = random.Random(1)
    scripts = [path.read_text().replace("|", "+") for path in sorted((SOURCE / "examples").glob("*.stp"))]
    with Editor(t) as editor:
        for _ in range(150 if t.is_thorough else 8):
            text = chance.choice(scripts).partition("\n\n")[2]
            at = chance.randrange(len(text))
            marked = text[:at] + "|" + text[at + chance.choice([0, 5, len(text)]):]
            for method in "completion", "hover", "signatureHelp", "definition", "references":
                assert "result" in editor.ask(method, marked * (method == "completion")), (method, marked)
            assert "failed" not in json.dumps(editor.open(editor.text)), marked


def test_it_runs_no_compiler(t):
    (t.folder / "bin").mkdir()
    for name in "make", "gcc", "cc":
        (t.folder / "bin" / name).write_text(f"#!/bin/sh\n: >{t.folder}/ran\n")
        (t.folder / "bin" / name).chmod(0o755)
    with Editor(t, env={"PATH": f"{t.folder}/bin:/usr/bin:/bin"}) as editor:
        assert editor.open('probe begin { print(@cast(0, "timeval", "<sys/time.h>")->tv_sec, '
                           '@cast(0, "absent", "kernel<linux/fs.h>")->a) }') == []
    assert not (t.folder / "ran").exists()


@options(kernels=["6.1"])
def test_with_neovim(t):
    """It is set up by the manual's own lines."""
    manual = (SOURCE / "doc/editors.md").read_text()
    (t.folder / "init.lua").write_text(manual.split("```lua\n")[1].split("```")[0].replace("/usr/share/tapwright",
                                                                                           str(SOURCE)))
    (t.folder / "a.stp").write_text('probe begin{print("😀",exename(),$#) %{ int c; %}} # said\n')
    shutil.copy(DATA / "neovim.lua", t.folder)
    expect(t.run("nvim", "--headless", "-i", "NONE", "-n", "-u", "init.lua", "a.stp", "-c", "luafile neovim.lua",
                 timeout=100,
                 env={"SYSTEMTAP_RELEASE": t.kernel, "XDG_CACHE_HOME": str(t.folder),
                      "TAPWRIGHT_KERNELS": t.kernel_paths()[2]}))
    seen = json.loads((t.folder / "seen").read_text())
    assert seen["error"] == "exename" and "The name of the current thread" in seen["hover"], seen
    assert seen["lines"] == ["probe begin {", '\tprint("😀", execname(), $#)', "\t%{ int c; %}", "} # said"], seen
    assert seen["colours"] == ["stapDeclaration", "stapString", "stapArgument", "cType", "stapComment"], seen
