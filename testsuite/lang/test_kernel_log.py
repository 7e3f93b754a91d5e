# SPDX-License-Identifier: GPL-2.0-or-later
from harness.tools import expect, options, quote


@options(each_kernel=True)
def test_printk_and_ftrace(t):
    module = t.module("-g", "-e", 'probe oneshot { printk(6, "to the %s log"); ftrace("to the %s trace") }')
    result = yield "mkdir trace && mount -t tracefs none trace && " + quote("staprun", module) + \
        "; dmesg | grep -c 'to the %s log$'; grep -c 'to the %s trace$' trace/trace; umount trace"
    expect(result, "1\n1\n")
