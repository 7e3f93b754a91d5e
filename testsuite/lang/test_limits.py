# SPDX-License-Identifier: GPL-2.0-or-later
"""The limits that -D sets, each met and then exceeded."""
from harness.tools import expect, options, quote

CATCHABLE = '''
global table
function depth(n) { return n ? 1 + depth(n - 1) : 0 }
probe begin {
  println("0123456789" . "abcdefghij")
  try { for (i = 0; i < 9; i++) table[i] = i } catch { println("full at ", i) }
  println(depth(4))
  try { println(depth(5)) } catch (message) { println(message) }
}
probe timer.ms(1) {
  for (i = 0; i < 10; i++) ;
  println("short loop")
  for (i = 0; i < 100; i++) ;
  println("long loop")
}'''


def test_sizes_and_actions(t):
    module = t.module("-DMAXSTRINGLEN=16", "-DMAXMAPENTRIES=3", "-DMAXNESTING=5", "-DMAXACTION=50", "-e", CATCHABLE)
    expect((yield quote("staprun", module)), "0123456789abcde\nfull at 3\n4\nMAXNESTING exce\nshort loop\n", 1,
           "MAXACTION exceeded")


def test_errors_and_interruptible_actions(t):
    module = t.module("-DMAXERRORS=2", "-DMAXACTION_INTERRUPTIBLE=100", "-e", '''
        global runs
        probe begin { try { while (1) ; } catch { } println("not reached") }
        probe timer.ms(1) { runs++; error("again") }
        probe end, error { println(runs) }''')
    result = yield quote("staprun", module)
    expect(result, "2\n", 1, ["MAXACTION_INTERRUPTIBLE", "again"])


def test_stack_space_and_skips(t):
    module = t.module("-DMINSTACKSPACE=1000000", "-DMAXSKIPPED=3", "-e",
                      'probe kernel.function("vfs_read") { println("ran") }')
    result = yield quote("staprun", module, "-c", "dd if=/dev/zero of=/dev/null count=10")
    expect(result, "", 1, r"MAXSKIPPED \(3\)")


def test_overload(t):
    module = t.module("-DSTP_OVERLOAD_THRESHOLD=1", "-DSTP_OVERLOAD_INTERVAL=50000000", "-e",
                      "global n probe timer.ms(1) { for (i = 0; i < 100; i++) n += gettimeofday_ns() & 1 }"
                      "probe timer.s(20) { exit() }")
    expect((yield quote("staprun", module)), status=1, stderr="STP_OVERLOAD_THRESHOLD")


# CPUs that take turns would let the holder finish between two tries.
@options(kernels=["6.1"], guest=["-p"])
def test_waiting_for_a_lock(t):
    def holder(delay):
        return t.module("-g", "-DSTP_NO_OVERLOAD", "-DMAXSKIPPED=0", "-DMAXTRYLOCK=1000", f"-DTRYLOCKDELAY={delay}",
                        "-e", "global n probe timer.profile { n ^= 1 } probe timer.ms(20) { n++; mdelay(300); exit() }")

    result = yield f"staprun {holder(10000)} && echo patient >&2 && staprun {holder(1)}"
    expect(result, status=1, stderr=r"(?s)^patient.*MAXSKIPPED.*lock")
