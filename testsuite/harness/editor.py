# SPDX-License-Identifier: GPL-2.0-or-later
"""A small client of stap --language-server. A | in a script marks the cursor."""
import json
import subprocess


def position_of(text, offset):
    lines = text[:offset].replace("\r\n", "\n").split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def text_of(text, span):
    def offset(position):
        return next(at for at in range(len(text) + 1) if position_of(text, at) == position)
    return text[offset(span["start"]):offset(span["end"])]


class Editor:
    URI = "file:///a%20script.stp"

    def __init__(self, t, *arguments, env=None):
        self.server = subprocess.Popen([t.program("stap"), "-r", t.kernel, "--language-server", *arguments],
                                       cwd=t.folder,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=t.environment(env))
        self.count, self.text = 0, ""
        self.capabilities = self.request("initialize", capabilities={})["result"]["capabilities"]

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.server.kill()
        else:
            assert self.request("shutdown")["result"] is None
            self.notify("exit")
        assert self.server.wait(60) == 0 or failure

    def send(self, body):
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self):
        length = int(self.server.stdout.readline().split(b":")[1])
        assert self.server.stdout.readline() == b"\r\n"
        return json.loads(self.server.stdout.read(length).decode())

    def notify(self, method, **parameters):
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters}).encode())

    def request(self, method, **parameters):
        self.count += 1
        self.send(json.dumps({"jsonrpc": "2.0", "id": self.count, "method": method, "params": parameters}).encode())
        while (message := self.receive()).get("id") != self.count:
            pass
        return message

    def open(self, text, uri=URI):
        """Returns the diagnostics."""
        self.text = text
        self.notify("textDocument/didOpen", textDocument={"uri": uri, "version": 1, "text": text})
        return self.receive()["params"]["diagnostics"]

    def ask(self, method, marked=None, **parameters):
        if marked:
            self.open(marked.replace("|", "", 1))
            self.cursor = position_of(marked, marked.index("|"))
        return self.request(f"textDocument/{method}", textDocument={"uri": self.URI}, position=self.cursor,
                            **parameters)

    def choices(self, marked):
        return {item["label"]: item.get("detail") for item in self.ask("completion", marked)["result"]["items"]}
