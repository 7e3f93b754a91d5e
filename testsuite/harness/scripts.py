# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests that are a script, with directions in its comments."""
import re
import shlex

from .tools import expect, quote


def script_test(path):
    directions = re.findall(r"^# ([a-z-]+): (.*)$", path.read_text(errors="replace"), re.M)
    output = path.with_suffix(".out")

    def values(key):
        return [value for name, value in directions if name == key]

    def words(key, **names):
        found = [word for value in values(key) for word in shlex.split(value)]
        for name, value in {"HERE": path.parent, **names}.items():
            found = [word.replace("$" + name, str(value)) for word in found]
        return found

    def check(result):
        expected = output.read_bytes().decode(errors="surrogateescape") if output.exists() else None
        assert expected is not None or values("stderr"), "a test needs a .out file or a stderr direction"
        expect(result, expected, int((values("status") or ["0"])[0]), values("stderr"))

    def translate(t):
        check(t.stap("-p" + values("pass")[0], *words("stap-options"), path, *words("stap-args")))

    def run(t):
        workload = words("workload") + words("arm-flags") * t.kernel.endswith("arm64")
        program = t.compile(path.parent / workload[0], *workload[1:]) if workload else ""
        flags = words("stap-options", WORKLOAD=program)
        assignments = [flags[i + 1] for i, flag in enumerate(flags) if flag == "-G"]
        module = t.module(*flags, "--", path, *words("stap-args", WORKLOAD=program))
        command = words("command", WORKLOAD=program) or ([program] if workload else [])
        check((yield quote("staprun", *(["-c", quote(*command)] if command else []), module, *assignments)))

    test = translate if values("pass") else run
    test.options = {"kernels": words("kernels"), "guest": words("guest"), "slow": bool(values("slow")),
                    "each_kernel": bool(values("each-kernel"))}
    return test
