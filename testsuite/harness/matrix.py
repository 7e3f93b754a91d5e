# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernels of scripts/kernels.txt."""
import collections
import pathlib

Kernel = collections.namedtuple("Kernel", "name suite flavour")
LINES = (pathlib.Path(__file__).resolve().parents[2] / "scripts/kernels.txt").read_text().splitlines()
MATRIX = {line.split()[0]: Kernel(*line.split()) for line in LINES if line.strip() and not line.startswith("#")}


def is_small(name):
    return name in MATRIX and MATRIX[name].suite == "source"


def is_debug(name):
    return name in MATRIX and MATRIX[name].flavour == "debug"
