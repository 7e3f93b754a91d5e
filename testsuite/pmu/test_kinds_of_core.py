# SPDX-License-Identifier: GPL-2.0-or-later
"""Machines with two kinds of core, and CPUs that libpfm4 does not know."""
import pathlib
import re

from harness.tools import expect, options, quote

DATA = pathlib.Path(__file__).parent / "data"

# As Linux 6.12's arch/x86/events/intel/core.c and drivers/perf/arm_pmuv3.c list them.
INTEL_FORMATS = {"format/event": "config:0-7", "format/umask": "config:8-15", "format/ldlat": "config1:0-15"}
ALDER_LAKE = {
    "cpu_core": {"type": 4, "cpus": "0-11", "events/mem-loads": "event=0xcd,umask=0x1,ldlat=3",
                 "events/mem-loads-aux": "event=0x03,umask=0x82", "events/topdown-retiring.scale": "2",
                 **INTEL_FORMATS},
    "cpu_atom": {"type": 8, "cpus": "12-19", "events/mem-loads": "event=0xd0,umask=0x5,ldlat=3", **INTEL_FORMATS},
    "uncore_imc_0": {"type": 21, "cpumask": "0", "events/clockticks": "event=0xff", **INTEL_FORMATS},
}
BIG_LITTLE = {name: {"type": number, "cpus": cpus, "format/event": "config:0-15", "events/inst_retired": "event=0x0008"}
              for name, number, cpus in [("armv8_cortex_a55", 7, "0-3"), ("armv8_cortex_a76", 8, "4-7")]}


def machine(t, pmus, model=151):
    root = t.folder / f"machine{len(list(t.folder.glob('machine*')))}"
    files = {f"sys/bus/event_source/devices/{pmu}/{name}": text for pmu in pmus for name, text in pmus[pmu].items()}
    files["proc/cpuinfo"] = f"vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: {model}\nmodel name\t: x"
    (root / "sys").mkdir(parents=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return {"TAPWRIGHT_MACHINE": str(root)}


def test_each_kind_has_its_code(t):
    def codes(env, event):
        return re.findall(r"^\S+ (type=.*)", expect(t.stap(f"--list-events={event}", env=env)).stdout, re.M)

    intel = machine(t, ALDER_LAKE)
    assert codes(intel, "mem-loads:u") == ["type=8 config=0x5d0 config1=0x3 cpus=12-19",
                                           "type=4 config=0x1cd config1=0x3 cpus=0-11"]
    assert codes(intel, "mem-loads-aux") == ["type=4 config=0x8203 cpus=0-11"]
    assert codes(intel, "r01c4@cpu_atom") == ["type=8 config=0x1c4 cpus=12-19"]
    assert codes(machine(t, BIG_LITTLE), "sysfs::INST_RETIRED") == \
        ["type=7 config=0x8 cpus=0-3", "type=8 config=0x8 cpus=4-7"]
    assert codes(machine(t, {"cpu": ALDER_LAKE["cpu_atom"]}), "mem-loads:k") == ["type=8 config=0x5d0 config1=0x3"]
    for event, why in [("mem-loads-aux", "not found on its cpu_atom cores; EVENT@KIND"), ("clockticks", "not found"),
                       ("mem-loads@cpu_big", "it has cpu_atom, cpu_core")]:
        expect(t.stap("-p2", "-e", f'probe pmc.sample("{event}") {{ exit() }}', env=intel), "", 1, why)


@options(x86_only=True)
def test_a_raw_code_stays_on_its_model(t):
    built_on, other = machine(t, {}), machine(t, {}, model=170)
    expect(t.stap("-p4", "-m", "raw", "-e", 'probe pmc.watch("w").events("r01c4") { exit() }', env=built_on))
    result = yield "; ".join(f"TAPWRIGHT_MACHINE={env['TAPWRIGHT_MACHINE']} staprun raw.ko"
                             for env in (other, built_on))
    expect(result, "", 1, r"(?s)for GenuineIntel-6-151 on .* CPU \(GenuineIntel-6-170.*raw code.*it has no PMU")


@options(two_cpus=True, each_kernel=True, stock_only=True, x86_only=True)
def test_a_thread_that_moves(t):
    """A rival works on both CPUs meanwhile."""
    t.kernel_module("twkinds", DATA / "kinds")
    module = t.module("-e", """
        probe pmc.watch("w").events("sysfs::work,sysfs::work@twbig,sysfs::work@twlittle,page-faults@twlittle") {}
        probe syscall.chdir { if (pid() == target()) pmc_startwatch("w") }
        probe syscall.umask {
            if (pid() == target() && pmc_depth("w") && pmc_stopwatch("w"))
                for (i = 0; i < 3; i++) println(pmc_elapsed("w", pmc_event("w", i)))
        }""")
    raw = t.module("--pmu", "x-1", "-e", 'probe pmc.watch("w").events("r11") { exit() }')
    (t.folder / "moves").write_text("""work=/sys/module/twkinds/parameters/work; cd /
        for cpu in 0 1 0 1 1; do taskset -pc $cpu $$ >/dev/null
            echo $((cpu ? 1000 : 7)) >$work; (echo 50000 >$work); done
        umask 0""")
    root = machine(t, {}, model=1)["TAPWRIGHT_MACHINE"]
    (t.folder / root / "proc/cpuinfo").write_text("vendor_id\t: x\nmodel\t\t: 1\n")
    expect((yield f"insmod twkinds.ko && staprun {quote(module)} -c 'sh moves'; mount --bind /sys {root}/sys; "
                  f"TAPWRIGHT_MACHINE={root} staprun {quote(raw)}; umount {root}/sys; rmmod twkinds"),
           "3014\n14\n3000\n", stderr="for one kind of core; add @KIND, where KIND is one of twbig, twlittle")


def test_the_limit_on_sampling_is_put_back(t):
    """No guest has interrupts that the kernel times, so the command lowers it."""
    limit = "/proc/sys/kernel/perf_event_max_sample_rate"
    module = t.module("-e", 'global n probe pmc.sample("cpu-clock") { n++ } probe end { print(n ? "" : "") }')
    result = expect((yield f"cat {limit}; staprun {quote(module)} -c 'echo 250 >{limit}'; cat {limit}"),
                    stderr="to 250 while the script sampled, and has been put back")
    assert len(set(result.stdout.split())) == 1, result
