# SPDX-License-Identifier: GPL-2.0-or-later
"""Location expressions that compilers seldom write, assembled here. DWARF 5 section 2.5 gives the answers."""
import pathlib
import re

from harness.tools import expect, options, quote

OPTIMISED = pathlib.Path(__file__).parent / "data/optimised.c"
OPERATIONS = {
    "const1s": 0x09, "dup": 0x12, "drop": 0x13, "over": 0x14, "pick": 0x15, "swap": 0x16, "rot": 0x17, "abs": 0x19,
    "and": 0x1a, "div": 0x1b, "minus": 0x1c, "mod": 0x1d, "mul": 0x1e, "neg": 0x1f, "not": 0x20, "or": 0x21,
    "plus": 0x22, "plus_uconst": 0x23, "shl": 0x24, "shr": 0x25, "shra": 0x26, "xor": 0x27, "bra": 0x28, "lt": 0x2d,
    "skip": 0x2f, "piece": 0x93, "bit_piece": 0x9d, "implicit_value": 0x9e, "value": 0x9f, "convert": 0xa8,
    "reinterpret": 0xa9, "const_type": 0xa4, "gt": 0x2b,
    "BYTE": 13, "ULONG": 16, "LONG": 19, "FLOAT": 22, "DOUBLE": 25,  # the offsets of the types in the unit below
    **{f"lit{number}": 0x30 + number for number in range(32)},
}
# As gcc describes __builtin_ctzl().
TRAILING_ZEROS = "dup bra 6 0 drop const1s 64 skip 18 0 lit0 swap dup lit1 and bra 9 0 lit1 shr swap plus_uconst 1 " \
                 "swap skip -15 -1 drop value"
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
    ("lit0 lit10 dup rot plus swap lit1 minus dup bra -10 -1 drop value", 55),
    (f"lit1 const1s 62 shl {TRAILING_ZEROS}", 62),
    (f"lit0 {TRAILING_ZEROS}", 64),
    ("lit7 convert DOUBLE lit2 convert DOUBLE div lit10 convert DOUBLE mul neg convert LONG value", -35),
    ("lit1 convert FLOAT lit3 convert FLOAT div reinterpret 0 value", 0x3eaaaaab),
    ("const_type FLOAT 4 0 0 0xc0 0xbf abs convert DOUBLE lit1 convert DOUBLE minus value", 0x3fe0 << 48),
    ("const1s -2 convert LONG convert DOUBLE const1s -3 convert LONG convert DOUBLE gt value", 1),
]


def program(t, expressions):
    """A program with a global long, v0 and on, for each expression."""
    lines = ['.section .note.GNU-stack,""', ".section .debug_abbrev",
             ".byte 1,0x11,1,0,0, 2,0x24,0,0x0b,0x0b,0x3e,0x0b,0,0, 3,0x34,0,3,8,0x49,0x13,2,0x18,0,0, 0",
             ".section .debug_info", ".long 2f-1f", "1: .short 5", ".byte 1,8", ".long 0",
             ".byte 1", ".byte 2,1,8, 2,8,7, 2,8,5, 2,4,4, 2,8,4"]
    for number, text in enumerate(expressions):
        code = [str(OPERATIONS.get(word, word)) for word in text.split()]
        lines += [".byte 3", f'.asciz "v{number}"', ".long 19", f".uleb128 {len(code)}", ".byte " + ",".join(code)]
    (t.folder / "known.s").write_text("\n".join(lines + [".byte 0", "2:", ".text", "ret", ""]))
    expect(t.run("gcc", "-shared", "-nostdlib", "known.s", "-o", "known.so"))
    return t.folder / "known.so"


def test_values(t):
    path = program(t, [text for text, _ in KNOWN] + ["lit31 lit3 mul lit1 minus dup bra -6 -1 value"])
    body = " ".join(f'println(@var("v{number}", "{path}"))' for number in range(len(KNOWN) + 1))
    expect((yield quote("staprun", t.module("-e", f"probe oneshot {{ {body} }}"))),
           "".join(f"{value}\n" for _, value in KNOWN), status=1, stderr="too many turns of a loop")


@options(x86_only=True)
def test_what_the_compiler_writes(t):
    lines = {mark: number for number, text in enumerate(OPTIMISED.read_text().splitlines(), 1)
             for mark in re.findall(r"/\* (\w+) \*/", text)}
    path = t.compile(OPTIMISED)
    module = t.module("-e", f"""
        function text(bits) {{ return fp_to_string(bits, 2) }}
        probe process("{path}").statement("scale@*:{lines['floats']}") {{
            printdln(" ", text($value), text(fp32_to_fp64($factor)), text($total), text(fp32_to_fp64($half)))
        }}
        probe process("{path}").function("square_of_next") {{ println($value) }}
        probe process("{path}").function("scale").return {{ println(text($return)) }}
        probe process("{path}").function("sum") {{ printdln(" ", $pair->first, $pair$, $extra[0], $$parms) }}""")
    expect((yield quote("staprun", module, "-c", path)),
           "6\n1.50 3.00 14.50 1.50\n2.50\n30 {.first=30, .second=12} 12 pair=? extra=?\n")
    expect(t.stap("-p2", "-e", f'probe process("{path}").function("sum") {{ print($extra[1]) }}'), status=1,
           stderr="this pointer is optimised out")


def test_names_in_scopes(t):
    (t.folder / "scopes.cc").write_text("""
        namespace one { struct Box { char small; static int count; } box; int Box::count; long both; }
        namespace two { struct Box { long large[2]; } box; char both; }
        int main() {}""")
    path = t.compile(t.folder / "scopes.cc", compiler="g++")
    script = f"""probe process("{path}").function("main") {{
        print(@var("one::Box::count"), @var("one::both"), @var("two::box")->large[1], @cast(0, "one::Box")->small,
              @cast(0, "two::Box")->large[0]) }}"""
    expect(t.stap("-p2", "-e", script))
    expect(t.stap("-p2", "-e", script.replace("two::Box", "one::Box")), status=1, stderr="no member 'large'")
    expect(t.stap("-p2", "-e", script.replace("one::both", "both::one")), status=1, stderr="cannot find global")


def test_limits(t):
    cases = [("lit1 skip -3 -1", "too complex"), ("lit1 " * 17 + "value", "too complex"),
             ("lit1 " + "dup plus " * 40 + "value", "too complex"), ("plus value", "malformed"),
             ("piece 4 lit1 value piece 4", "optimised out")]
    path = program(t, [text for text, _ in cases])
    for number, (_, why) in enumerate(cases):
        expect(t.stap("-p2", "-e", f'probe begin {{ println(@var("v{number}", "{path}")) }}'), status=1, stderr=why)
