/* SPDX-License-Identifier: GPL-2.0-or-later */
/* core/meter.h, from the stopwatch's side. Interrupts off, unless a comment says otherwise. */
#ifndef TW_SOURCES_PMU_METER_H
#define TW_SOURCES_PMU_METER_H

#include "core/meter.h"
#include "thread_counts.h"

/* What the kernel counts on its way to a callback, and back. */
struct tw_hook_cost {
	u64 before[TW_COUNTERS_MAX], after[TW_COUNTERS_MAX];
};

extern struct tw_hook_cost tw_hook_costs[TW_HOOK_KINDS];
extern unsigned int
	tw_stepped_classes; /* a bit for each enum tw_step_class that this kernel does not emulate */

/* Process context, once all counters are known and before threads have records. */
void tw_meter_set_up(void);

/* The thread is metered from a first hold until the last is dropped. @in_hook: a leave will follow. */
void tw_meter_hold(struct tw_thread *thread, bool in_hook);
void tw_meter_drop(struct tw_thread *thread);

/* How much of the thread's @count, which was read just now, is the probes' own. */
u64 tw_meter_cost(struct tw_thread *thread, unsigned int counter, u64 count);

#endif
