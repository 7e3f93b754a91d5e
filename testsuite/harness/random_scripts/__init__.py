# SPDX-License-Identifier: GPL-2.0-or-later
"""Random well-typed scripts, and what they must print. A tree is a tuple that starts with its kind."""
from .evaluate import Machine, TooLong
from .generate import Generator
from .render import render

STRING_SIZE = 24
OPTIONS = [f"-DMAXSTRINGLEN={STRING_SIZE}", "-DMAXACTION=1000000", "-w"]


def script_for(seeds, padding=""):
    """One script with a program for each seed that ends soon, and its output."""
    text, output = "", ""
    for seed in seeds:
        program = Generator(seed).program()
        try:
            output += Machine(program, STRING_SIZE).run()
        except TooLong:
            continue
        text += render(program, seed, padding)
    return text + f"probe begin({max(seeds) + 1}) {{ exit() }}\n", output
