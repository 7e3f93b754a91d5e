// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts of script/event.h that need kernel headers. Any context. */
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "script/event.h"

const struct tw_task_layout tw_task_layout = {
	.pid = offsetof(struct task_struct, pid),
	.tgid = offsetof(struct task_struct, tgid),
	.comm = offsetof(struct task_struct, comm),
};

long tw_clock_real(void)
{
	return (long)ktime_get_real_fast_ns();
}

long tw_clock_monotonic(void)
{
	return (long)ktime_get_mono_fast_ns();
}
