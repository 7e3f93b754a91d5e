# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs many tests' commands in one boot."""
import collections
import re
import subprocess

from .tools import SOURCE, Result

TIMEOUT = 120
DEBUG_KERNEL_SLOWNESS = 10
HARM = re.compile(r"Oops|WARNING:|BUG|general protection|lockup|self-detected stall|Call Trace|unreferenced object")


def batches(runs, jobs):
    groups = collections.defaultdict(list)
    for run in runs:
        groups[run.tools.kernel, tuple(run.options.get("guest", ()))].append(run)
    found = []
    for group in groups.values():
        parts = min(jobs, 1 + len(group) // 60)
        found += [group[part::parts] for part in range(parts)]
    return sorted(found, key=len, reverse=True)


def boot(runs):
    tools = runs[0].tools
    patience = tools.patience * (DEBUG_KERNEL_SLOWNESS if tools.on_debug_kernel else 1)
    limits = [run.options.get("timeout", TIMEOUT) * patience for run in runs]
    # A guest that counts instructions skips idle time, so minutes pass while it waits briefly for a
    # host's file. It gets no limit by its own clock; the host's, below, still catches a hang.
    skips_time = "-i" in runs[0].options.get("guest", ())
    for run, limit in zip(runs, limits):
        (run.tools.folder / ".command").write_text(run.command + "\n")
        (run.tools.folder / ".timeout").write_text(str(0 if skips_time else limit))
    return tools.run(tools.program("stap-vm"), "-r", tools.kernel, "-s", tools.folder.parent, "-k", "oops=panic",
                     *["-k", "slub_debug=FZP"] * (not tools.on_debug_kernel),
                     *runs[0].options.get("guest", ()), "--", "sh", SOURCE / "testsuite/harness/in-guest",
                     *(run.tools.folder for run in runs), timeout=sum(limits) + 300 * patience)


def collect(run):
    def read(name):
        return (run.tools.folder / name).read_bytes()

    status, started, ended = read(".status").split()
    result = Result(int(status), read(".stdout"), read(".stderr").decode(errors="replace"))
    log = read(".log").decode(errors="replace")
    run.guest_seconds = float(ended) - float(started)
    if HARM.search(log):
        run.failure = f"the kernel complained:\n{log[:6000]}"
    elif read(".leftover"):
        run.failure = f"left loaded: {read('.leftover').decode()}\n{result}"
    else:
        run.finish(result)


def run_batch(batch):
    """A test that harms its guest fails, and the rest go on in a new one."""
    pending = list(batch)
    while pending:
        try:
            outcome = boot(pending)
        except subprocess.TimeoutExpired:
            outcome = Result(1, b"", "the guest hung")
        done = [run for run in pending if (run.tools.folder / ".status").exists()]
        for run in done:
            collect(run)
        pending = pending[len(done):]
        if outcome.status and not (done and done[-1].failure):
            (pending.pop(0) if pending else done[-1]).failure = f"the guest failed: {outcome}"
    return batch
