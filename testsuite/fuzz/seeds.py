#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""seeds.py TARGET FOLDER: writes the target's first inputs, and those that once failed."""
import pathlib
import struct
import sys

HERE = pathlib.Path(__file__).resolve().parent


def script():
    for folder in "lang", "errors", "probes":
        for path in sorted((HERE.parent / folder).glob("*.stp")):
            yield path.read_bytes()


def text():
    numbers = struct.pack("6q", -2**63, 7, -9, 0, 255, 2**63 - 1)
    for pattern in (b"%d %-+5i %#08x %X %#o %u %p %%", b"%*.*s|%-10.3s|%lld", b"%#c %5c %1b %8.4b %.16M %-*m",
                    b"^(a|ab)(c|bcd)*(d*)$", b"([[:alpha:]_]+)[^0-9\\]]{1,3}(.)?", b"(\\x61\\142|\\n){2,}|()+"):
        yield pattern + b"\0abcdabab 12\0" + numbers


def location():
    for machine, operands in enumerate((b"-4@8(%rbp) 8@%r12 1@%ah -2@$-3 8@known+4(%rip) 4@-8(%rax,%rcx,4) 8f@%xmm0",
                                        b"8@[sp, 16] -4@w3 8@#5 4@[x1, x2, lsl 2] 8@xzr", b"4@(%esp) %eax")):
        yield bytes([1 | machine << 2]) + operands
    expressions = (
        "55", "9168", "03 1040000000000000", "7708 06 2310", "a301 55 9f", "9e04 01020304", "0e1000000000000000 e0",
        "55 9304 9304 9170 9308", "54 9d0302 9d0500 31 9f 9303", "7500 12 30 2d 280100 1f 9f", "7500 9403 19 20 9f",
        "31 32 33 17 16 14 1502 13 1b 1d 24 9f", "a5050d a810 a800 9f", "a40d04 01000000 7400 a6040d 1e 9f",
        "7500 2f0100 96 9c 22", "a0 19000000 02", "a0 24000000 00", "7500 31 25 12 28f9ff 9f", "a51116 12 1e a80d 9f")
    yield bytes.fromhex("30 00 55")
    for number, expression in enumerate(expressions):
        for size in 3, 7, 10:
            yield bytes([size << 4 | (number & 1) << 1, 2, 0x76, 16]) + bytes.fromhex(expression)


def pairs(*items):
    return b"".join(item.encode() + b"\0" for item in items)


EVENTS = (("job.begin", "s name"), ("job.end",), ("sample", "k stack", "d bytes"),
          ("io", "u wait_us", "x at", "c free"), ("sched_switch", "d prev_state", "d next_pid"),
          ("sched_waking", "d p_pid", "d in_interrupt"))


def metadata():
    items = ["version", "1", "cpus", "2", "clock_offset", "5", "target", "7", "script", "a.stp", "host", "h"]
    for number, (name, *fields) in enumerate(EVENTS):
        items += ["format", "".join("%s" if field[0] in "sk" else "%d" for field in fields),
                  "event", "\t".join([str(number), name, *fields])]
    return pairs(*items, "format", "%*d|%s|%#x%c\n")


def elf(sections):
    """A relocatable file with these (name, type, contents); the first is the table of strings."""
    names = pairs("", *(name for name, _, _ in sections))
    body, headers = b"", bytes(64)
    for name, kind, contents in sections:
        contents = contents or names
        headers += struct.pack("<IIQQQQIIQQ", names.index(name.encode()), kind, 2, 0, 64 + len(body), len(contents),
                               1, 0, 1, 24)
        body += contents + bytes(-len(contents) % 8)
    return struct.pack("<16sHHIQQQI6H", b"\x7fELF\2\1\1", 1, 62, 1, 0, 0, 64 + len(body), 0, 64, 0, 0, 64,
                       len(sections) + 1, 1) + body + headers


def der(tag, *parts):
    contents = b"".join(parts)
    return bytes([tag, 0x82]) + struct.pack(">H", len(contents)) + contents


def module():
    def oid(digits):
        return der(6, bytes.fromhex(digits))

    image = elf([(".strtab", 3, None), (".modinfo", 1, pairs("license=GPL", "name=placeholder")),
                 (".gnu.linkonce.this_module", 1, b"\0placeholder" + bytes(60)), (".tapwright", 1, metadata()),
                 (".symtab", 2, bytes(24) + b"\1" + bytes(23))])
    sha256, one = der(0x30, oid("608648016503040201")), der(2, b"\1")
    issuer = der(0x30, der(0x31, der(0x30, oid("550403"), der(12, b"fuzz"))))
    signer = der(0x30, one, der(0x30, issuer, one), sha256, der(0x30, oid("2a864886f70d010101")), der(4, b"signed"))
    signature = der(0x30, oid("2a864886f70d010702"), der(0xa0, der(
        0x30, one, der(0x31, sha256), der(0x30, oid("2a864886f70d010701")), der(0x31, signer))))
    yield from (image, metadata(), struct.pack("<3I", 4, 4, 3) + b"GNU\0abcd")
    yield b"module" + signature + struct.pack(">2xB5xI", 2, len(signature)) + b"~Module signature appended~\n"
    for distance in 0, 28, 40, 430, 470, 520, 560:
        yield b"S" + bytes(distance) + b"\1"
    yield b"S" + bytes(700)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def record(code, *values):
    """Numbers are zigzag-encoded in an event, and plain otherwise."""
    return varint(2 * code) + b"".join(
        value if isinstance(value, bytes) else varint(2 * value if code >= 16 else value) for value in values)


def recording():
    def chunk(kind, source, contents):
        return struct.pack("<3I", kind, source, len(contents)) + contents

    def thread(number, name):
        return record(1, number, 7) + record(7, len(name), name)

    later = struct.pack("<I", 1 + 2 * 50000)[:3]
    first = later.join([record(0, 1000) + thread(7, b"sink") + record(16, b"outer\0"), record(16, b"<inner>\0"),
                        record(18, b"0x10 0xffffffff81000000\0", 30), record(17), record(20, 1, 8),
                        thread(8, b"source") + record(21, 7, 0), record(20, 0, 7),
                        thread(7, b"sink") + record(17) + record(2, 3)])
    second = later.join([record(0, 2000) + thread(9, b"other") + record(19, 3, 255, 9),
                         record(18, b"leaf\nmain\n\0", 1) + record(22, 4, 42, b"\xff\"\0", 1, 65), record(21, 8, 1)])
    session = record(0, 10) + b"".join(record(code, 3, b"hi\n") for code in (3, 4, 5, 6))
    whole = b"\x89TWREC\r\n\1\0\0\0" + chunk(1, 0, metadata()) + chunk(2, 0, first) + chunk(2, 1, second) + \
        chunk(2, 2, session) + chunk(3, 7, pairs("10", "main")) + chunk(4, 0, pairs("skipped", "2"))
    for settings in *range(8), 5 | 8, 6 | 8, 7 | 16:
        yield bytes([settings]) + whole


def messages():
    """The actions are those of targets/messages.c."""
    def request(number, argument=b"", memory=b""):
        return bytes([0, number]) + struct.pack("<H", len(argument + memory)) + argument + memory

    def fire(size, times=1):
        return struct.pack("<BHB", 1, size, times)

    def tail(ring, behind):
        return struct.pack("<BBq", 2, ring, behind)

    def walk(pc):
        return struct.pack("<BQ", 3, pc)

    memory, code, reopen = 0x10000, 0x400000, b"\4"
    setup = request(0xa0, struct.pack("<IIqq16s64x", 65536, 0, 7, 0, b"UTC"))
    start, stop, status = request(0xa2), request(0xa3), request(0xa4, bytes(344))
    note = struct.pack("<QQII", memory + 24, 4, 0, 0)
    yield setup + request(0xa1, struct.pack("<QqQ", 0, 5, 0)) + \
        request(0xa1, struct.pack("<QqQ", 1, 0, memory + 24), b"text\0") + \
        request(0xc0, struct.pack("<QQq", memory + 24, 1, 3), b"0") + b"\5\0\x21" + start + fire(900, 90) + \
        tail(0, 0) + fire(10) + request(0xa5, struct.pack("<Q", 1)) + request(0xb0) + stop + status
    yield setup + start + request(0xb1, note, b"note") + reopen + fire(900, 200) + request(0xb2, note, b"room") + \
        request(0xb3) + tail(0, 70000) + fire(10) + tail(2, -1) + stop
    tables = struct.pack("<4I", 2, 1, 1, 14) + struct.pack("<Ii3hBB", 0, 8, -8, 0, 0, 7, 1) + \
        struct.pack("<Ii3hBB", 0x100, 16, -8, -16, 0, 6, 1) + struct.pack("<3I", 0, 0x200, 5) + \
        struct.pack("<3I", 0, 12, 10) + b"/bin\0main\0a.c\0"
    stack = struct.pack("<6Q", code + 0x110, memory + 64, code + 0x20, 0, code + 0x1000, 0)
    yield setup + request(0xd0, bytes(40)) + request(0xd1, struct.pack("<qQ", 7, 0)) + \
        request(0xd3, bytes(544)) + \
        request(0xd4, struct.pack("<qQQ", 0, memory + 24, len(tables)), tables) + start + request(0xb0, stack) + \
        walk(code + 0x10) + walk(code + 0x120) + request(0xd7, bytes(40)) + \
        b"".join(request(number, struct.pack("<4Q", 0x7a000c0000000001, 0, memory + 32, 900))
                 for number in (0xd8, 0xd9)) + request(0xd5) + stop


def write(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(globals()[target]()):
        (folder / f"seed-{number}").write_bytes(seed)
    for finding in (HERE / "findings" / target).glob("*"):
        (folder / finding.name).write_bytes(finding.read_bytes())


if __name__ == "__main__":
    write(sys.argv[1], pathlib.Path(sys.argv[2]))
