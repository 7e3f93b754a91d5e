# SPDX-License-Identifier: GPL-2.0-or-later
"""Headless Chromium, driven through its DevTools pipe. It can resolve no host's name."""
import base64
import json
import os
import select
import subprocess


class Browser:
    """Use it in a `with`. `problems` gathers exceptions, dialogs and requests for anything but the page."""

    def __init__(self, folder):
        their_input, self.commands = os.pipe()
        self.replies, their_output = os.pipe()
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", "chromium", "--headless", "--no-sandbox",
             "--disable-gpu", "--remote-debugging-pipe", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-dev-shm-usage", "--no-proxy-server", "--hide-scrollbars",
             "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder}/chromium", "about:blank"],
            stdin=their_input, stdout=their_output, stderr=subprocess.DEVNULL)
        os.close(their_input)
        os.close(their_output)
        self.pending, self.number, self.session, self.url, self.loaded = b"", 0, {}, "about:blank", False
        self.problems = []

    def __enter__(self):
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in "Page", "Runtime", "Network":
            self.call(f"{domain}.enable")
        self.resize(1280, 1400)
        return self

    def __exit__(self, *_):
        os.close(self.commands)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            os.close(self.replies)

    def receive(self):
        while b"\0" not in self.pending:
            assert select.select([self.replies], [], [], 120)[0], "Chromium does not answer"
            block = os.read(self.replies, 1 << 20)
            assert block, "Chromium has ended"
            self.pending += block
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        method = message.get("method")
        self.loaded |= method == "Page.loadEventFired"
        if method in ("Runtime.exceptionThrown", "Page.javascriptDialogOpening") or \
                (method == "Network.requestWillBeSent" and message["params"]["request"]["url"] != self.url):
            self.problems.append(message)
        return message

    def call(self, method, **params):
        self.number += 1
        request = {"id": self.number, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.number:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def open(self, path):
        self.url, self.loaded = path.as_uri(), False
        self.call("Page.navigate", url=self.url)
        while not self.loaded:
            self.receive()

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.value(f"Array.from(document.querySelectorAll({json.dumps(selector)}), e => e.textContent)")

    def box(self, selector):
        return self.value(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")

    def drag(self, selector, start=0.5, end=0.5):
        """Presses and lets go at these parts of an element's width: a click, unless they differ."""
        box = self.box(selector)
        for kind, part in ("mousePressed", start), ("mouseReleased", end):
            self.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + part * box["width"],
                      y=box["y"] + box["height"] / 2, button="left", clickCount=1)

    click = drag

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
