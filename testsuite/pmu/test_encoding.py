"""Event names. The codes are from Intel's SDM (volume 3B) and AMD's PPR for family 17h."""
import re

from harness.tools import expect, quote

# (event select, unit mask), from the vendors' lists in Linux 6.12's tools/perf/pmu-events/arch/x86/{skylake,amdzen2}.
PUBLISHED = {
    "skl": {"INST_RETIRED:ANY_P": (0xc0, 0), "BR_MISP_RETIRED:ALL_BRANCHES": (0xc5, 0),
            "LONGEST_LAT_CACHE:MISS": (0x2e, 0x41), "MEM_LOAD_RETIRED:L1_MISS": (0xd1, 0x08),
            "UOPS_ISSUED:ANY": (0x0e, 0x01)},
    "amd64_fam17h_zen2": {"RETIRED_INSTRUCTIONS": (0xc0, 0), "CYCLES_NOT_IN_HALT": (0x76, 0),
                          "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED": (0xc3, 0), "LS_DISPATCH:LD_DISPATCH": (0x29, 1),
                          "RETIRED_FUSED_INSTRUCTIONS": (0x1d0, 0)},
}


def code(t, *arguments):
    name = arguments[-1].split("=", 1)[1]
    found = re.search(rf"^(\w+::)?{re.escape(name)} type=(\d+) config=(\w+)", expect(t.stap(*arguments)).stdout, re.M)
    return int(found[2]), int(found[3], 0)


def test_vendors_codes(t):
    for model, events in PUBLISHED.items():
        for event, (select, mask) in events.items():
            # AMD's event select goes on in bits 32 to 35.
            config = select & 0xff | mask << 8 | select >> 8 << 32
            assert code(t, "--pmu", model, f"--list-events={event}") == (4, config), event
    # UOPS_ISSUED.STALL_CYCLES: the counter mask is in bits 24 to 31, and "invert" is bit 23.
    assert code(t, "--list-events=skl::UOPS_ISSUED:ANY:c=1:i=1") == (4, 0x0180010e)


def test_generic_names_and_raw_codes(t):
    for event, wanted in {"instructions": (0, 1), "context-switches": (1, 3), "LLC-store-misses": (3, 0x10102),
                          "r1a8:u": (4, 0x1a8)}.items():
        assert code(t, f"--list-events={event}") == wanted, event
        text = expect(t.stap("-p3", "-a", "arm64", "-e", f'probe pmc.sample("{event}") {{ exit() }}')).stdout
        assert ('.code = "?"' if event[0] == "r" else '.code = "%x %x 0 0 ' % wanted) in text, event
    assert "\tInstructions retired\n" in expect(t.stap("--list-events")).stdout
    expect(t.stap("--list-events=no-such*"), "", 1, "no event matches")


def test_mistakes(t):
    watch = 'pmc.watch("w").events'
    for flags, point, message in [
        ([], f'{watch}("instrctions")', "did you mean 'instructions'"),
        (["--pmu", "skl"], f'{watch}("INST_RETIRD:ANY_P")', "did you mean.*INST_RETIRED:ANY_P"),
        (["--pmu", "z80"], f'{watch}("cycles")', "no PMU model 'z80'"),
        ([], f'{watch}("")', "from 1 to 16 events"),
        ([], f'{watch}("{"cs," * 17}")', "from 1 to 16 events"),
        ([], f'{watch}("cs").depth(1025)', "from 1 to 1024"),
        ([], f'{watch}("cs").threads(4194305)', "from 1 to 4194304"),
        ([], f'{watch}("cs"), {watch}("faults")', "'w' is already declared"),
        ([], 'pmc.sample("a\\nb")', "is not the name of an event"),
        ([], 'pmc.sample("cs").period(0)', r"\.period\(\) takes"),
        ([], "perf.sw.cpu_clock.hz(100001)", "from 1 to 100000"),
        ([], "perf.sw.cpu_clock.process", "needs a program's name"),
        ([], 'begin { println(@perf("x")) } probe end', r'no perf probe has .counter\("x"\)'),
    ]:
        expect(t.stap("-p2", *flags, "-e", f"probe {point} {{ exit() }}"), "", 1, message)


def test_another_pmu_is_refused(t):
    """No guest's CPU is a Pentium 4."""
    modules = [t.module("--pmu", "netburst", "-e", f'probe pmc.watch("w").events("{event}") {{ println("ran") }}')
               for event in ["r00c0", "instr_retired:NBOGUSNTAG", "netburst::instr_retired:NBOGUSNTAG"]]
    expect((yield "; ".join(quote("staprun", "--timeout", 1, module) + "; echo $?" for module in modules)), "1\n1\n1\n",
           stderr=["'r00c0', encoded for netburst.*raw code", "'instr_retired:NBOGUSNTAG', encoded for netburst",
                   "'netburst::.*another model's event"])
