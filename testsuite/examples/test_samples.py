# SPDX-License-Identifier: GPL-2.0-or-later
"""For make samples: the tools whose own tests are elsewhere, or too large to show."""
from harness.toolbox import chores, keep_sample, without_folder
from harness.tools import expect, options, quote

RUNS = {
    "inject-fault": ("processes", "-g", "-c", "./chores", "worker"),
    "leaks": ("leak", "-c", "./chores"),
    "pmc-profile": ("crowd", "cpu-clock", "1000000"),
    "pmc-tracepoint": ("files", "sys_enter", "page-faults"),
    "profile": ("crowd",),
    "profile-off-cpu": ("naps",),
    "profile-on-cpu": ("crowd",),
    "read-latency": ("files",),
    "user-call-graph": ("leak", "-c", "./chores"),
}


def sampler(tool, chore, *arguments):
    def test(t):
        chores(t)
        result = yield quote("staprun", t.module("--example", tool, *arguments), "-c", f"./chores {chore}")
        keep_sample(tool, without_folder(t, expect(result).stdout))
    return test


for name, run in RUNS.items():
    globals()[f"test_{name}"] = options(on_request=True)(sampler(name, *run))


@options(on_request=True, kernels=["6.1-arm64"], guest=["-i"])
def test_pmc_ipc(t):
    yield from sampler("pmc-ipc", "calls 100", 'kernel.function("__arm64_sys_getppid")')(t)
