# SPDX-License-Identifier: GPL-2.0-or-later
"""Running the tools in examples/. With $TAPWRIGHT_SAMPLES set, each run also makes its tool's sample output."""
import json
import os
import pathlib
import shutil

from .tools import SOURCE, expect, quote

CHORES = SOURCE / "testsuite/examples/data/chores.c"
SAMPLE_LINES = 12
SETUP_LOOP = "modprobe loop && truncate -s 8M /dev/shm/disk && losetup /dev/loop6 /dev/shm/disk"
LEAVE_LOOP = "losetup -d /dev/loop6; rm /dev/shm/disk"
SETUP_EXT4 = "modprobe -a loop ext4 && cp ext4.img /dev/shm/ && mkdir -p /tmp/ext4 && " \
             "mount -o loop /dev/shm/ext4.img /tmp/ext4"
LEAVE_EXT4 = "umount /tmp/ext4; rm /dev/shm/ext4.img"


def chores(t):
    """Built once for each architecture."""
    shared = t.folder.parent / f"chores-{t.on_arm64}"
    if not shared.exists():
        shutil.copy(t.compile(CHORES, "-O1", "-w"), t.folder / "chores.copy")
        (t.folder / "chores.copy").rename(shared)
    return shutil.copy(shared, t.folder / "chores")


def make_ext4(t):
    expect(t.run("sh", "-c", "truncate -s 32M ext4.img && /sbin/mkfs.ext4 -q -b 4096 ext4.img"))


def keep_sample(name, text):
    """Without the rows of a histogram that have nothing, or the folder that the test ran in."""
    if not os.environ.get("TAPWRIGHT_SAMPLES"):
        return
    lines = [line for line in text.splitlines() if line.strip() and not line.endswith((" " * 9 + "0", " ~"))]
    lines = [line if len(line) < 140 else line[:137] + "..." for line in lines[:SAMPLE_LINES]]
    own = (SOURCE / "examples" / f"{name}.stp").resolve().stem
    (SOURCE / "examples/samples" / f"{own}.txt").write_text("\n".join(lines) + "\n")


def without_folder(t, text):
    return text.replace(f"{t.folder}/", "/tmp/")


def events(t, tool, chore, *arguments, settings=(), before="", after="", sample=True):
    """Gives the tool's JSON lines for a chore, or with None for three seconds; and the standard error."""
    chores(t)
    module = t.module("--example", tool, *arguments)
    target = ["-c", f"./chores {chore}" if chore[0] not in "/(" else chore] if chore else ["duration=3"]
    command = quote("staprun", module, *target, "interval=0", *settings)

    def wrapped(words):
        return f"{{ {{ {before or ':'}; }} && {command} {words}; status=$?; {after or ':'}; [ $status = 0 ]; }}"

    sampling = sample and os.environ.get("TAPWRIGHT_SAMPLES")
    result = expect((yield wrapped("json=1") + (f" && {wrapped('')} >sample.txt 2>/dev/null" if sampling else "")))
    assert "WARNING" not in result.stderr and "ERROR" not in result.stderr, result
    if sampling:
        keep_sample(tool, without_folder(t, pathlib.Path(t.folder, "sample.txt").read_text()))
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def columns(rows, *names, **wanted):
    """Of the rows with the wanted values."""
    return [tuple(row[name] for name in names) if len(names) > 1 else row[names[0]] for row in rows
            if all(name in row for name in names) and wanted.items() <= row.items()]
