# SPDX-License-Identifier: GPL-2.0-or-later
"""Random well-typed scripts give the standard functions wild pointers, lengths and strings."""
import random
import re

from harness import expect, options, quote
from harness.tools import SOURCE

# These end the session or take its output, reach outside it, or need guru mode, whatever they are given.
LEFT_OUT = r"exit|abort|system|switch_file|__tool_start|_*set_\w+"
BASES = ["0", "-1", "8", "4096", "1 << 31", "1 << 47", "1 << 55", "1 << 63", "-4096", "task_current()",
         '@cast(task_current(), "task_struct")->stack', '@cast(task_current(), "task_struct")->mm',
         '@cast(task_current(), "task_struct")->files', '@cast(task_current(), "task_struct")->mm->arg_start',
         "0xffffffff81000000", "0xffffffffff5fc000", "0xffffffffff600000", "0xfffffe0000000000", "0xffff888000000000"]
STRINGS = ['""', '"%s%n%p"', '"/"', '"0x1 -1 0xffffffffffffffff"', '"rip"', 'sprintf("%600s", "x")', '"\\377\\001"']


def functions_of(*subsystems):
    paths = [path for subsystem in subsystems for path in SOURCE.glob(f"tapsets/{subsystem}*.stp")]
    return {name for path in paths for name in re.findall(r"^function (\w+)", path.read_text(), re.M)}


def signatures(t):
    listing = expect(t.stap("-vv", "--dump-functions")).stdout
    found = re.findall(r"^(\w+)(?::(\w+))? \((.*?)\)(?!.*guru)", listing, re.M)
    # The debug kernel is built without these, so their types are unknown there.
    absent = functions_of("nfs", "sunrpc", "scsi") if t.on_small_kernel else ()
    return [(name, gives, re.findall(r":(\w+)", takes)) for name, gives, takes in found
            if not re.fullmatch(LEFT_OUT, name) and name not in absent]


def wild_script(chance, functions, rounds):
    """A result may be the next call's argument, so walks start from real objects too."""
    def argument(kind):
        return chance.choice(STRINGS) if kind == "string" else "wild()"

    lines = ["global seed = %d, last, calls, rounds" % chance.getrandbits(31),
             "function roll(n) { seed = seed * 6364136223846793005 + 1; return (seed >> 33 & 0x7fffffff) % n }",
             "function base(n) { try {",
             *(f"  if (n == {number}) return {base}" for number, base in enumerate(BASES)),
             "} catch { } return last }",
             f"function wild() {{ return base(roll({len(BASES) + 4})) + offset() }}",
             "function offset() { return roll(2) ? 0 : roll(2) ? roll(64) : roll(1 << 20) }"]
    for name, gives, takes in functions:
        call = f"{name}({', '.join(map(argument, takes))})"
        kept = {"long": f"last = {call}", "string": f"last += strlen({call})"}.get(gives, call)
        lines.append(f"probe each_call {{ if (rounds < {rounds}) {{ calls++; try {{ {kept} }} catch {{ }} }} }}")
    return "\n".join([
        'probe each_call = kernel.function("vfs_statx"), timer.ms(100) {}', *lines,
        f'probe each_call {{ if (++rounds == {rounds}) exit() }}',
        f'probe end {{ printf("\\nall called: %d\\n", calls >= {len(functions) * (rounds - 1)}) }}'])


def run(t, seed, count, rounds):
    chance = random.Random(seed)
    functions = signatures(t)
    assert len(functions) > 300
    (t.folder / "wild.stp").write_text(wild_script(chance, chance.sample(functions, count or len(functions)), rounds))
    module = t.module("-w", "--skip-badvars", "-DSTP_NO_OVERLOAD", "-DMAXERRORS=1000000",
                      "-DMAXTRYLOCK=1000000", "wild.stp")
    load = "while :; do [ -e /nothing ]; done"
    staprun = quote("staprun", "-w", "-b", 16, module, "-c", load)
    expect((yield f"{staprun} 2>/tmp/said | grep -a '^all called'; tail -5 /tmp/said >&2"), "all called: 1\n")


def test_a_few_functions(t):
    yield from run(t, 1, 25, 50)


@options(slow=True, timeout=3000)
def test_every_function(t):
    yield from run(t, 2, None, 1000)
