# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes a script of data/library.txt, which prints what each expression there gives."""
import pathlib
import re
import struct

from harness import SOURCE, quote

DATA = pathlib.Path(__file__).parent / "data"
OFFSETS = [0, 0x20, 0x40, 0x60, 0x80, 0x100, 0x700]

VALUES = {
    "N": [0, 1, -1, 2, -2, 999, 1000, 1023, 1024, 1536, 10240, 61001, 102400, 0x100000, 0x3fc00000, 0x7fffffff,
          0x80000000, -0x80000001, 0x123456789abcdef, 1 << 40, -4095, -4096, (1 << 63) - 1, -1 << 63],
    "I": range(-1, 140), "J": range(0, 13), "K": [-1, 0, 1, 2, 3, 7, 1000], "L": [0, 4, 6, 7, 8, 12, 30, 1000],
    "R": [0, 2, 8, 10, 16, 36], "B": [0, 3, *(1 << bit for bit in range(33))],
    "S": ['""', '"hello"', '"a b,,c "', '"17"', '"-0x1fg"', '" 12"', '"+077"', r'"a\"b\\c\n\t\001\177\303\251"',
          '"99999999999999999999"'],
    "T": ['""', '"l"', '"ll"', '" ,"', '"hello!"'],
    "D": ['"0"', '"1.5"', '"-2.25"', '"100"', '".5"', '"0.1"', '"123456.789"', '"1e3"', '"x"', '""'],
    "F": [struct.unpack("q", struct.pack("d", number))[0]
          for number in (0, 1, -2.5, 3.5, 0.1, 1234.5678, -0.999, 1e15)],
    "U": [0, 16, 0x10000ffd, *(0x10000000 + offset for offset in OFFSETS)],
    "A": [0, 16, *(f"room() + {offset}" for offset in OFFSETS)],
}

HELPERS = r"""
%{ static char room[4096] __attribute__((aligned(8))); %}
function room:long() %{ STAP_RETVALUE = (long)room; %}
function copy_to_room() { for (at = 0; at < 0x800; at += 8) set_kernel_long(room() + at, user_long(0x10000000 + at)) }
function dentry() { return @cast(task_fd_lookup(task_current(), 20), "file", "kernel")->f_path->dentry }
function sock() { return @cast(@cast(task_fd_lookup(task_current(), 21), "file", "kernel")->private_data,
                               "socket", "kernel")->sk }
function blank() { set_user_long(0x10000800, -1); set_user_long(0x10000808, -1); set_kernel_long(room() + 0x800, -1) }
function after_user() { return sprintf("%#.16M", 0x10000800) }
function after_kernel() { return sprintf("%.8M", room() + 0x800) }
function short(text) { return str_replace(text, folder, "") }
function shape(text) {
  for (at = 0; at < strlen(text); at++) {
    letter = substr(text, at, 1)
    in_number = isinstr(in_number ? "0123456789abcdefx" : "0123456789", letter)
    if (!in_number && (letter != " " || last != " ")) shaped .= letter
    else if (in_number && !was_in_number) shaped .= "9"
    was_in_number = in_number; last = letter
  }
  return shaped
}
global folder
probe begin { folder = str_replace(@1, "subject", "") }
probe process(@1).function("outer") { copy_to_room() }
"""


def question(expression):
    """Statements that print the expression with each choice of values, and then what it gives."""
    text = re.sub(r'"(?:\\.|[^"\\])*"', lambda string: " " * len(string[0]), expression)
    found = [match for match in re.finditer(r"\b[A-Z]\b", text)]
    is_repeated = expression.startswith(("sprint", "tokenize"))
    names = [match[0] + ("" if is_repeated else str(at)) for at, match in enumerate(found)]
    if expression.startswith("sprint(fp_eq"):
        names = ["F0", "F1"] * 3
    code = expression
    for match, name in reversed([*zip(found, names)]):
        code = f"{code[:match.start()]}{name[0]}_values[at_{name}]{code[match.end():]}"
    if writes := re.fullmatch(r"(after_\w+)\((.*)\)", code):
        answer = f"blank(); {writes[2]}; answer = {writes[1]}()"
    else:
        answer = f"answer = sprint({code})"
    names = list(dict.fromkeys(names))
    loops = "".join(f"for (at_{name} = 0; at_{name} < {len(VALUES[name[0]])}; at_{name}++) " for name in names)
    return loops, answer, names


def questions():
    """Each probe point, with its expressions."""
    groups = re.split(r"^probe (.*)\n", (DATA / "library.txt").read_text(), flags=re.M)[1:]
    return [(point, lines.splitlines()) for point, lines in zip(groups[::2], groups[1::2])]


def script():
    parts = [HELPERS]
    for name, values in VALUES.items():
        stores = "; ".join(f"{name}_values[{at}] = {value}" for at, value in enumerate(values))
        parts.append(f"global {name}_values[{len(values)}]\nprobe begin {{ {stores} }}")
    number = 0
    for point, expressions in questions():
        parts.append(f"probe {point} {{ if (pid() != target()) next")
        for expression in expressions:
            loops, answer, names = question(expression)
            shown = "".join(f', " ", at_{name}' for name in names)
            parts.append(f'  {loops}{{ try {{ {answer} }} catch {{ answer = "(error)" }}\n'
                         f'    print("\\036{number}"{shown}, "\\037"); print(answer) }}')
            number += 1
        parts.append("}")
    return "\n".join(parts) + "\n"


def answers(t):
    """From the script's output: {"expression with its values": answer}."""
    raw = (t.folder / "seen").read_bytes().replace(bytes(t.folder), b"").replace(bytes(SOURCE), b"")
    expressions = [expression for _, group in questions() for expression in group]
    found = {}
    for record in raw.decode("latin-1").split("\036")[1:]:
        head, separator, answer = record.partition("\037")
        if not separator or not re.fullmatch(r"[\d ]+", head):
            continue
        number, *places = map(int, head.split())
        values = [str(VALUES[name[0]][at]) for name, at in zip(question(expressions[number])[2], places)]
        found[" ; ".join([expressions[number], *values])] = answer
    return found


def build(t):
    """The subject, and stap's arguments."""
    subject = t.compile(DATA / "subject.c", "-O1", "-no-pie", "-w")
    (t.folder / "library.stp").write_text(script())
    return subject, ["-w", "-g", "--suppress-time-limits", t.folder / "library.stp", subject]


def command(staprun, module, subject):
    return quote(staprun, "-b", 64, "-o", "/tmp/seen", module, "-c",
                 f"{subject} one two three") + " && mv /tmp/seen seen"
