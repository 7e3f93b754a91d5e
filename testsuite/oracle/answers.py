# SPDX-License-Identifier: GPL-2.0-or-later
"""What SystemTap said, which `ask` keeps in data/."""
import json
import lzma
import pathlib

DATA = pathlib.Path(__file__).parent / "data"


def keep(name, value):
    (DATA / f"{name}.json.xz").write_bytes(lzma.compress(json.dumps(value, indent=0).encode(), preset=9))


def kept(name):
    return json.loads(lzma.decompress((DATA / f"{name}.json.xz").read_bytes()))
