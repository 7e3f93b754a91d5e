# SPDX-License-Identifier: GPL-2.0-or-later
"""Every x86 system call with ordinary, extreme and invalid arguments, for data/every_call.c to make."""
import dataclasses
import re
import struct

from harness import SOURCE, quote

BASE = 0x10000000
SIZE = 4096
BAD = 0x10
FORKS = {"fork", "vfork", "clone", "clone3"}
# After these, the process might be killed as it makes its next call.
SPOILS_PROCESS = re.compile(r"seccomp|rlimit|rseq|itimer|alarm")
WIDE = re.compile(r"wide|fanotify_mask")
POINTERS = re.findall(r"X\((\w+), POINTER\)", (SOURCE / "runtime/shared/syscall_kind.h").read_text())
BUFFERS = ("buffer", "value", "name")
MADE = """function made() {
  if (execname() != "every_call") return 0
  try { return user_uint32(0x20000004) == tid() ? user_uint32(0x20000000) : 0 } catch { return 0 }
}"""


class Memory:
    """What pointers point to, for a process of one word size."""

    def __init__(self, bits):
        self.image = bytearray()
        self.word = "q" if bits == 64 else "i"
        self.text = self.add(b"/no/such file\0")
        self.odd_text = self.add(b'/no/a"b\\c\n\t\x01\x7f\xc3\xa9\0after\0')
        self.long_text = self.add(b"/no/" + b"0123456789" * 60 + b"\0")
        self.empty = self.add(bytes(256))
        self.counting = self.words(*range(2, 34))
        self.ones = self.add(b"\xff" * 256)
        self.varied = self.words(0x401000, 0x5c000007, 0x402000, 0x80004206, 0x80000000 - 1, 999999999, 1000000, 7)
        self.special_times = self.words(1, (1 << 30) - 1, 1, (1 << 30) - 2, 1, 1, 1, 1)
        self.strings = self.words(self.text, self.odd_text, self.empty, 0)
        self.one_string = self.words(self.text, 0)
        self.bad_strings = self.words(self.text, BAD, self.text, 0)
        self.many_strings = self.words(*[self.text] * 60, 0)
        self.long_strings = self.words(self.long_text, self.text, 0)
        self.inet = self.add(struct.pack("<H", 2) + struct.pack(">H4B8x", 8080, 127, 0, 0, 1))
        self.addresses = [
            self.inet, self.add(b"\1\0/no/socket" + bytes(100)), self.add(b"\1\0\0hidden" + bytes(103)),
            self.add(struct.pack("<H", 10) + struct.pack(">HI15xB", 443, 5, 1) + struct.pack("<I", 2)),
            self.add(struct.pack("<HHII", 16, 0, 77, 5)),
            self.add(struct.pack("<HHiHBB8s", 17, 8, 3, 1, 4, 6, b"abcdef"))]
        self.digits = self.add(b"a\0" b"1\0" b"8\0\xe2\x82\xac\xf0\x9f\x98\x80\xc3")
        self.times = self.words(1, 500000000, 0, 0)
        self.signals = [self.add(struct.pack("<3i", signal, 0, code) + bytes(4 * (bits == 64)) + struct.pack("<4i", 5,
                                                                                                             6, 7, 8))
                        for signal, code in [(10, code) for code in (*range(-7, 1), 0x80)] + [(11, 1), (17, 1), (29, 1),
                                                                                              (34, -1)]]
        self.stacks = [self.words(BASE, flags, 8192) for flags in (1, 2)]
        assert len(self.image) < SIZE - 8
        self.image = self.image.ljust(SIZE - 3, b"\0") + b"end"
        self.at_the_end = BASE + SIZE - 3

    def add(self, data):
        self.image += bytes(-len(self.image) % 8) + data
        return BASE + len(self.image) - len(data)

    def words(self, *values):
        return self.add(struct.pack(f"<{len(values)}{self.word.upper()}", *values))

    def usual(self, kind):
        return {"string": self.text, "buffer": self.text, "argv": self.strings, "envp": self.strings,
                "sockaddr": self.inet}.get(kind, self.counting)

    def others(self, kind):
        texts = [self.odd_text, self.long_text, self.empty]
        lists = [self.empty, self.one_string, self.bad_strings, self.many_strings, self.long_strings]
        return [0, BAD, -1, self.at_the_end] + {
            "string": texts, "buffer": texts, "argv": lists, "envp": lists, "sockaddr": [self.empty, self.ones],
        }.get(kind, [self.empty, self.ones, self.varied, self.special_times, self.times])


@dataclasses.dataclass(frozen=True)
class Call:
    name: str
    number: int
    arguments: tuple

    def __str__(self):
        return " ".join([self.name, *(f"{value:#x}" for value in self.arguments)])


def table(bits):
    """Each call's name, number, and the kind of each register that it takes."""
    text = (SOURCE / "runtime/shared/syscall_table.def").read_text()
    for name, native, compat, arguments in re.findall(r'^TW_SYSCALL\((\w+), (\S+), \S+, (\S+), ".*?", "(.*?)"', text,
                                                      re.M):
        kinds = [word.partition(":")[2].partition("/")[0] or "int" for word in arguments.split()]
        kinds = ["buffer" if kind in BUFFERS else kind for kind in kinds if kind != "zero"]
        if bits == 32:
            kinds = [part for kind in kinds for part in (["long"] * 2 if WIDE.match(kind) else [] if kind ==
                                                         "padding" else [kind])]
        if (number := int(native if bits == 64 else compat)) >= 0:
            yield name, number, kinds[:6]


def numbers(bits, kind):
    extremes = [0, 1, -1, -100, 0x7fffffff, 0x80000000, 0x12345] + [0x100000005, 1 << 63] * (bits == 64)
    if kind in ("int", "uint", "long", "ulong", "wide", "wide_unsigned", "padding", "id16"):
        return extremes
    return extremes + [*range(2, 80), *(1 << bit for bit in range(4, 31)), 0o100644, 0x80801]


def cases(memory, bits, kinds):
    """The ordinary arguments, and then with one at a time changed."""
    usual = [memory.usual(kind) if kind in POINTERS else 16 if "sockaddr" in kinds[:at] else 7 + at
             for at, kind in enumerate(kinds)]
    yield usual
    for at, kind in enumerate(kinds):
        for value in memory.others(kind) if kind in POINTERS else numbers(bits, kind):
            yield usual[:at] + [value] + usual[at + 1:]
        if kind in ("sockaddr", "buffer"):
            for value in memory.addresses if kind == \
                    "sockaddr" else [memory.text, memory.odd_text, memory.long_text, memory.digits]:
                for length in (2, 12, 14, 20, 28, 49, 50, 51, 110, 600):
                    yield usual[:at] + [value, length] + usual[at + 2:]


def related_cases(memory, name):
    """Where an argument's meaning depends on another's."""
    data = memory.counting
    if name in ("socket", "socketpair"):
        return [[family, 1, protocol, data][:3 + (name != "socket")] for family in (1, 2, 10, 16, 17)
                for protocol in (*range(24), 41, 58, 132, 136, 255, 768)]
    if name in ("setsockopt", "getsockopt"):
        return [[99, level, option, data, data] for level in (0, 1, 6, 17, 41) for option in range(80)]
    if name in ("futex", "futex_time64"):
        return [[data, op | flags, 1, data, data, last] for op in range(15) for flags in (0, 128, 256, 384)
                for last in (5, 0x94001002)]
    if name in ("open", "openat"):
        return [[99] * (name == "openat") + [memory.text, flags, 0o640] for flags in (0o101, 0o20200002, 0o4010000)]
    if name == "ptrace":
        return [[request, 99, address, value] for request in (*range(34), *range(0x4200, 0x4212))
                for address, value in ((data, data), (1, 9), (0, 0x10007f))]
    if name == "quotactl":
        return [[(command << 8 | kind) & 0xffffffff, memory.text, 5, data] for kind in range(4)
                for command in (*range(0x800001, 0x80000a), *range(0x5801, 0x580a))]
    if name.startswith("fcntl"):
        return [[99, command, data] for command in range(1024, 1040)]
    if name == "arch_prctl":
        return [[code, data] for code in (*range(0x1001, 0x1005), 0x1011, 0x1012, 0x3001)]
    if name == "reboot":
        return [[0xfee1dead, magic, command, data] for magic in (672274793, 85072278, 369367448, 537993216)
                for command in (0x01234567, 0xcdef0123, 0x89abcdef, 0x4321fedc, 0xa1b2c3d4, 0xd000fce2, 0x45584543)]
    if name == "rt_sigqueueinfo":
        return [[99999, 10, signal] for signal in memory.signals]
    if name == "sigaltstack":
        return [[stack, 0] for stack in memory.stacks]
    if name == "keyctl":
        return [[5, 1, 1 << bit, 0, 0] for bit in range(32)] + [[command, -3, memory.text, -1, -2]
                                                                for command in range(24)]
    if name == "mmap":
        return [[0, 0, 3, 0x40022 | size << 26, -1, 0] for size in (10, 20, 21, 30, 34, 40)]
    if name == "sysfs":
        return [[option, memory.text, data] for option in (1, 2, 3)]
    if name == "madvise":
        return [[BAD, 1, advice] for advice in (100, 101)]
    if name == "mount":
        return [[memory.text] * 3 + [flags, 0] for flags in (0xc0ed0000, 0xc0ed0001)]
    if name == "socketcall":
        return [[call, memory.varied] for call in range(22)]
    if name == "ipc":
        return [[call | version, 7, 8, 9, data, data] for call in range(26) for version in (0, 0x10000)]
    return []


def every_call(bits):
    memory = Memory(bits)
    for name, number, kinds in table(bits):
        lists = [*cases(memory, bits, kinds), *related_cases(memory, name)]
        yield from dict.fromkeys(Call(name, number, tuple(value % (1 << bits) for value in one)) for one in lists)


def plan(bits, calls):
    """The file that every_call reads."""
    parts = [bytes(Memory(bits).image), struct.pack("<II", len(calls), 0)]
    for call, following in zip(calls, calls[1:] + calls[:1]):
        ends = call.name != following.name or call.name in FORKS or SPOILS_PROCESS.search(call.name)
        parts.append(struct.pack("<II6Q", call.number, (call.name in FORKS) + 2 * bool(ends),
                                 *(call.arguments + (0,) * 6)[:6]))
    return b"".join(parts)


def script(variables):
    """Prints each call's number in the plan, and its alias's variables, given as {alias: ["name:type"]}."""
    lines = [MADE]
    for alias, typed in variables.items():
        names = [word.partition(":")[0] for word in typed]
        formats = "".join(f"\\t{word.partition(':')[0]}=%{'s' if word.endswith('string') else 'd'}" for word in typed)
        lines.append(f'probe {alias} ? {{ if (!(at = made())) next\n'
                     f'  printf("\\036%d %s(%s){formats}", {", ".join(["at, name, argstr", *names])}) }}')
    lines.append('probe syscall.*.return ? { if (at = made()) printf("\\036%d = %s\\t%d", at, retstr, retval) }')
    return "\n".join(lines) + "\n"


def build(t, bits):
    (t.folder / str(bits)).mkdir()
    return t.compile(SOURCE / "testsuite/oracle/data/every_call.c", f"-m{bits}", "-ffreestanding", "-static",
                     "-nostdlib",
                     "-fno-stack-protector", "-idirafter", "/usr/include/x86_64-linux-gnu", name=f"{bits}/every_call")


def command(t, staprun, module, bits, calls):
    """Makes the calls, and leaves what the script printed in the file seen."""
    (t.folder / "plan").write_bytes(plan(bits, calls))
    # Some calls would have the kernel look for a module, which takes long.
    return ("helper=$(cat /proc/sys/kernel/modprobe); echo >/proc/sys/kernel/modprobe; " +
            quote(staprun, "-b", 64, "-o", "/tmp/seen", module, "-c", quote("sh", "-c", f"{build(t, bits)} <plan")) +
            " && mv /tmp/seen seen; status=$?; echo $helper >/proc/sys/kernel/modprobe; exit $status")


def records(t):
    """For each call's place in the plan, from 1, what was printed of it."""
    found = {}
    for record in (t.folder / "seen").read_bytes().decode("latin-1").split("\036")[1:]:
        place, _, text = record.partition(" ")
        found.setdefault(int(place), []).append(text)
    return found
