# SPDX-License-Identifier: GPL-2.0-or-later
"""stap --remote, to guests that each run a real sshd."""
import contextlib
import os
import re
import signal

from harness.production import (background, free_port, networked_guest, release, server_program, wait_for,
                                wait_for_text)
from harness.tools import KERNELS, expect, options, quote

TICKER = """global word = "", ticks
probe begin { printf("begin %d %s %s\\n", remote_id(), remote_uri(), word) }
probe timer.ms(200) { printf("tick %d\\n", ++ticks) }
probe end { println("end") }"""
FLOOD = 'probe timer.ms(10) { for (i = 0; i < 100; i++) printf("%0250d\\n", i) }'


def write_configuration(t, ports):
    for key in "host_key", "user_key":
        expect(t.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key))
    (t.folder / "passwd").write_text("root:*:0:0::/run/home:/bin/sh\nsshd:*:99:99::/run/sshd:/bin/false\n")
    (t.folder / "sshd_config").write_text(
        f"HostKey {t.folder}/host_key\nAuthorizedKeysFile {t.folder}/user_key.pub\nStrictModes no\nPidFile none\n"
        f"AddressFamily inet\nPasswordAuthentication no\nSetEnv PATH={t.build}/bin:/usr/bin:/bin\n")
    (t.folder / "known_hosts").write_text("guest " + (t.folder / "host_key.pub").read_text())
    (t.folder / "ssh_config").write_text(
        "".join(f"Host {name}\nPort {port}\n" for name, port in ports.items()) +
        f"Host *\nHostName 127.0.0.1\nUser root\nIdentityFile {t.folder}/user_key\nIdentitiesOnly yes\n"
        f"IdentityAgent none\nBatchMode yes\nHostKeyAlias guest\nUserKnownHostsFile {t.folder}/known_hosts\n"
        "KexAlgorithms curve25519-sha256\n")


@contextlib.contextmanager
def fleet(t, **kernels):
    ports = {name: free_port() for name in kernels}
    write_configuration(t, ports)
    sshd = "mkdir /run/sshd && mount --bind passwd /etc/passwd && exec " + \
        quote(server_program("usr/sbin/sshd"), "-D", "-e", "-f", t.folder / "sshd_config")
    with contextlib.ExitStack() as stack:
        guests = {name: stack.enter_context(networked_guest(t, name, kernel, ports[name], 22, sshd))
                  for name, kernel in kernels.items()}
        for name, guest in guests.items():
            wait_for_text(t, guest, f"{name}.err", "Server listening")
        yield guests


def remote(t, name, *arguments):
    return background(t, name, t.program("stap"), "--ssh-config", "ssh_config", *arguments)


def scripts_on(t, host):
    return expect(t.run("ssh", "-F", "ssh_config", host, "ls /proc")).stdout.count("tapwright_")


@options(stock_only=True, slow=True, in_matrix=True)
def test_two_kernels_and_a_host_that_dies(t):
    (t.folder / "hosts").write_text("# The rest.\nnew\n\nssh://root@old # again\n")
    with fleet(t, old=KERNELS[0], new=KERNELS[1]) as guests, \
            remote(t, "stap", "-v", "--remote", "old", "--remote-file", "hosts", "--remote-prefix", "-G",
                   "word=it's $HOME", "-e", TICKER) as stap:
        for host in range(3):
            wait_for_text(t, stap, "stap.out", f"^{host}: tick 2$")
        guests["new"].kill()
        wait_for_text(t, stap, "stap.err", "new: the connection was lost")
        ticks = len(re.findall("^0: tick", (t.folder / "stap.out").read_text(), re.M))
        wait_for_text(t, stap, "stap.out", f"^0: tick {ticks + 2}$")
        # As a terminal sends it: to ssh too.
        os.killpg(stap.pid, signal.SIGINT)
        assert stap.wait(120) == 1
        assert scripts_on(t, "old") == 0
    lines, errors = (t.folder / "stap.out").read_text().splitlines(), (t.folder / "stap.err").read_text()
    for index, name in enumerate(["old", "new", "ssh://root@old"]):
        own = [line[3:] for line in lines if line.startswith(f"{index}: ")]
        assert own.pop(0) == f"begin {index} {name} it's $HOME"
        assert name == "new" or own.pop() == "end"
        assert own == [f"tick {n + 1}" for n in range(len(own))]
    assert sorted(re.findall(r"building for x86_64 (\S+)", errors)) == sorted(release(t, k) for k in KERNELS)
    assert "old:" not in errors, errors


@options(slow=True)
def test_endings(t):
    def run(*arguments):
        return t.run("stap", "--ssh-config", "ssh_config", "--remote", "host", *arguments)

    with fleet(t, host=t.kernel):
        expect(run("-c", "cat", "-o", "file", "-e", 'probe end { println("done") }'), "")
        assert (t.folder / "file").read_text() == "done\n"
        expect(run("-e", 'probe begin { error("no") }'), "", 1,
               ["host: ERROR: no", "host: staprun ended with status 1"])
        expect(run("-e", "probe nothing {}"), "", 1, "host: cannot build for its kernel")
        expect(run("--remote", "ssh://nobody@host", "-e", 'probe oneshot { println("hi") }'), "hi\n", 1,
               "ssh://nobody@host: cannot connect")
        with remote(t, "dropped", "--remote", "host", "-e", TICKER) as stap:
            # Longer than the silence that ends a session.
            wait_for_text(t, stap, "dropped.out", "^tick 200$")
            assert scripts_on(t, "host") == 1
            os.killpg(stap.pid, signal.SIGKILL)
            wait_for(lambda: not scripts_on(t, "host"), "the unload after a dropped connection", 25)
        with remote(t, "silent", "--remote", "host", "-e", FLOOD) as stap:
            wait_for_text(t, stap, "silent.out", "99$")
            os.killpg(stap.pid, signal.SIGSTOP)
            try:
                wait_for(lambda: not scripts_on(t, "host"), "the unload after a silence", 90)
            finally:
                os.killpg(stap.pid, signal.SIGKILL)
