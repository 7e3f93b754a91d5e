# SPDX-License-Identifier: GPL-2.0-or-later
"""Location expressions that compilers seldom write, assembled here. DWARF 5 section 2.5 gives the answers."""
from harness.tools import expect, options, quote

OPERATIONS = {
    "const1s": 0x09, "dup": 0x12, "drop": 0x13, "over": 0x14, "pick": 0x15, "swap": 0x16, "rot": 0x17, "abs": 0x19,
    "and": 0x1a, "div": 0x1b, "minus": 0x1c, "mod": 0x1d, "mul": 0x1e, "neg": 0x1f, "not": 0x20, "or": 0x21,
    "plus": 0x22, "plus_uconst": 0x23, "shl": 0x24, "shr": 0x25, "shra": 0x26, "xor": 0x27, "bra": 0x28, "lt": 0x2d,
    "skip": 0x2f, "piece": 0x93, "bit_piece": 0x9d, "implicit_value": 0x9e, "value": 0x9f, "convert": 0xa8,
    "BYTE": 13, "ULONG": 16,  # the offsets of the types in the unit below
    **{f"lit{number}": 0x30 + number for number in range(32)},
}
KNOWN = [
    ("lit1 lit2 lit3 rot minus mul value", 3 * (1 - 2)),
    ("lit9 lit2 swap minus value", -7),
    ("lit5 lit7 over pick 1 mul plus value", 7 + 5 * 7),
    ("lit6 dup mul lit1 drop plus_uconst 4 value", 40),
    ("const1s -7 abs const1s -7 lit2 div mul value", -21),
    ("const1s -1 lit10 mod value", (2 ** 64 - 1) % 10),
    ("lit12 lit10 and lit1 or lit3 xor not neg value", 11),
    ("const1s -16 lit2 shra value", -4),
    ("const1s -1 lit31 shr lit31 shr lit4 shl value", 48),
    ("lit1 lit2 lt bra 4 0 lit8 skip 1 0 lit9 value", 9),
    ("lit2 lit1 lt bra 4 0 lit8 skip 1 0 lit9 value", 8),
    ("const1s -1 convert BYTE lit2 convert BYTE plus convert 0 value", 1),
    ("const1s -1 convert ULONG lit1 convert ULONG lt value", 0),
    ("implicit_value 8 1 2 0 0 0 0 0 0", 0x201),
    ("lit1 value piece 2 implicit_value 2 3 4 piece 2 const1s -1 value piece 4", 0x04030001 - 2 ** 32),
    ("lit5 value bit_piece 4 0 lit30 value bit_piece 60 1", 5 + (15 << 4)),
]


def program(t, expressions):
    """A program with a global long, v0 and on, for each expression."""
    lines = ['.section .note.GNU-stack,""', ".section .debug_abbrev",
             ".byte 1,0x11,1,0,0, 2,0x24,0,0x0b,0x0b,0x3e,0x0b,0,0, 3,0x34,0,3,8,0x49,0x13,2,0x18,0,0, 0",
             ".section .debug_info", ".long 2f-1f", "1: .short 5", ".byte 1,8", ".long 0",
             ".byte 1", ".byte 2,1,8, 2,8,7, 2,8,5"]
    for number, text in enumerate(expressions):
        code = [str(OPERATIONS.get(word, word)) for word in text.split()]
        lines += [".byte 3", f'.asciz "v{number}"', ".long 19", f".uleb128 {len(code)}", ".byte " + ",".join(code)]
    (t.folder / "known.s").write_text("\n".join(lines + [".byte 0", "2:", ".text", "ret", ""]))
    expect(t.run("gcc", "-shared", "-nostdlib", "known.s", "-o", "known.so"))
    return t.folder / "known.so"


@options(kernels=["6.1"])
def test_values(t):
    path = program(t, [text for text, _ in KNOWN])
    body = " ".join(f'println(@var("v{number}", "{path}"))' for number in range(len(KNOWN)))
    expect((yield quote("staprun", t.module("-e", f"probe oneshot {{ {body} }}"))),
           "".join(f"{value}\n" for _, value in KNOWN))


def test_limits(t):
    cases = [("lit1 skip -3 -1", "too complex"), ("lit1 " * 17 + "value", "too complex"),
             ("lit1 " + "dup plus " * 40 + "value", "too complex"), ("plus value", "malformed"),
             ("piece 4 lit1 value piece 4", "optimised out")]
    path = program(t, [text for text, _ in cases])
    for number, (_, why) in enumerate(cases):
        expect(t.stap("-p2", "-e", f'probe begin {{ println(@var("v{number}", "{path}")) }}'), status=1, stderr=why)
