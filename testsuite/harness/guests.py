# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs many tests' commands in one boot."""
import collections
import re
import subprocess
import tempfile
import time

from .matrix import is_debug
from .tools import KERNELS, SOURCE, Result

TIMEOUT = 120
GRACE = 60  # for a boot, or for a guest to end a test that has timed out
DEBUG_KERNEL_SLOWNESS = 10
TESTS_WORTH_A_BOOT = 60
HARM = re.compile(r"Oops|WARNING:|BUG|general protection|lockup|self-detected stall|Call Trace|unreferenced object")
# A kernel that has gone wrong ends its guest there and then.
STOP_AT_HARM = "oops=panic panic_on_warn=1 softlockup_panic=1 sysctl.kernel.panic_on_rcu_stall=1"


def guest_options(run):
    """Emulated CPUs take turns, and each spins while it waits for the other. So one is much quicker than two."""
    needs_two = run.options.get("two_cpus") or run.name.startswith("stress/") or run.tools.gives_two_cpus
    return tuple(run.options.get("guest") or (() if needs_two or run.tools.kernel != KERNELS[0] else ("-c", "1")))


def weight(runs):
    return sum(1 if "-c" in guest_options(run) else 2 for run in runs)


def batches(runs, guests):
    groups = collections.defaultdict(list)
    for run in runs:
        groups[run.tools.kernel, guest_options(run)].append(run)
    found = []
    for group in groups.values():
        parts = min(guests, 1 + weight(group) // TESTS_WORTH_A_BOOT)
        found += [group[part::parts] for part in range(parts)]
    return sorted(found, key=weight, reverse=True)


def patience(tools):
    return tools.patience * (DEBUG_KERNEL_SLOWNESS if is_debug(tools.kernel) else 1)


def time_limit(run):
    return run.options.get("timeout", TIMEOUT) * patience(run.tools)


def has_ended(run):
    return (run.tools.folder / ".status").exists()


def write_job(run):
    # A guest that counts instructions skips idle time, so minutes pass while it waits briefly for a
    # host's file. It gets no limit by its own clock; the host's still catches a hang.
    skips_time = "-i" in run.options.get("guest", ())
    # QEMU translates a program again at each address that it is loaded at.
    randomises = run.tools.is_thorough or run.name.startswith("user/")
    (run.tools.folder / ".command").write_text(run.command + "\n")
    (run.tools.folder / ".settings").write_text(f"{0 if skips_time else time_limit(run)} {2 * randomises}\n")


def wait_for(guest, runs):
    """Returns False if one test holds the guest up for longer than it may."""
    for run in [*runs, None]:
        deadline = time.monotonic() + (time_limit(run) if run else 0) + GRACE * patience(runs[0].tools)
        while guest.poll() is None and not (run and has_ended(run)):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
    return True


def boot(runs):
    tools = runs[0].tools
    for run in runs:
        write_job(run)
    command = [tools.program("stap-vm"), "-r", tools.kernel, "-s", tools.folder.parent, "-k", STOP_AT_HARM,
               *["-k", "slub_debug=FZP"] * (not is_debug(tools.kernel)), *guest_options(runs[0]),
               "--", "sh", SOURCE / "testsuite/harness/in-guest", *(run.tools.folder for run in runs)]
    with tempfile.TemporaryFile() as said:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=said, stderr=said, cwd=tools.folder,
                              env=tools.environment()) as guest:
            if not wait_for(guest, runs):
                guest.kill()
                return Result(1, b"", "the guest hung")
        said.seek(0)
        return Result(guest.returncode, b"", said.read().decode(errors="replace"))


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
        outcome = boot(pending)
        done = [run for run in pending if has_ended(run)]
        for run in done:
            collect(run)
        pending = pending[len(done):]
        if outcome.status and not (done and done[-1].failure):
            (pending.pop(0) if pending else done[-1]).failure = f"the guest failed: {outcome}"
    return batch
