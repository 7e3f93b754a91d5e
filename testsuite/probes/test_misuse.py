# SPDX-License-Identifier: GPL-2.0-or-later
"""Scripts with no -g that would crash, hang or disturb the kernel, if nothing stopped them."""
import pathlib
import re

from harness import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"


def test_wild_reads_and_long_operations(t):
    module = t.module("-DMAXACTION_INTERRUPTIBLE=100", DATA / "misuse.stp")
    result = yield f"""
        echo 1 >/proc/sys/kernel/kptr_restrict
        mappers='vp_modern_map|map_capability|pci_iomap|vm_get_shm|virtio_mmio|devm_ioremap|__ioremap'
        device=$(sed -En "/$mappers/ {{ s/-.*//p; q }}" /proc/vmallocinfo)
        long=$(printf %100000s)
        LONG=$long staprun -c "true $long" {module} device=$device"""
    expect(result, "device: read fault\ndevice: kernel string copy fault\nmemory: 1 1\nsize: 0\n" +
           "".join(f"{what}: MAXACTION exceeded\n" for what in ("calls", "matches", "environment", "arguments")))


@options(x86_only=True, slow=True, in_matrix=True)
def test_the_first_megabyte_of_the_direct_map_is_not_read(t):
    """It has the display's memory, and is mapped like any other."""
    module = t.module("-g", "-e", """probe oneshot {
        try { println(kernel_int(%{ PAGE_OFFSET + 0xa0000 %})) } catch { println("refused") }
        println(strlen(sprint(kernel_int(%{ PAGE_OFFSET + 0x10000000 %}))) > 0) }""")
    expect((yield quote("staprun", module)), "refused\n1\n")


@options(stock_only=True)
def test_a_handler_too_large_for_the_stack(t):
    def nested(depth):
        numbers = ", ".join(["randint(9)"] * 120)
        return f'sprintf("{"%d" * 120}%s", {numbers}, {nested(depth - 1)})' if depth else '""'

    result = expect(t.stap("-p4", "-e", f"probe timer.ms(1) {{ println({nested(6)}) }}"), "", 1,
                    "bytes of the kernel's stack, and the limit is")
    assert int(re.search(r"could take (\d+)", result.stderr)[1]) >= 6 * 120 * 8


def test_prints_in_one_statement_share_the_stack(t):
    wide = f'sprintf("{"%d" * 120}", {", ".join(["n"] * 120)})'
    joined = " . ".join([wide] * 24)
    module = t.module("-e", f"probe timer.ms(1) {{ n = randint(1); println(strlen({joined})); exit() }}")
    expect((yield quote("staprun", module)), "511\n")


def test_limits_that_would_overflow_a_size(t):
    for name, value in ("MAXNESTING", 2**61), ("STP_PROCFS_BUFSIZE", 2**31):
        expect(t.stap("-p3", f"-D{name}={value}", "-e", "probe oneshot { println(1) }"), "", 1, f"{name} must be from")
