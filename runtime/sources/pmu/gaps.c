// SPDX-License-Identifier: GPL-2.0-or-later
#include "gaps.h"

#include "core/source.h"

u64 tw_gaps[TW_GAPS_MAX][TW_COUNTERS_MAX];

/* Only the measuring thread touches more than the first. */
static struct {
	struct task_struct *task;
	unsigned int count, next;
	u64 last[TW_COUNTERS_MAX];
} tw_marks;

int tw_gaps_open(void)
{
	struct tw_thread *thread;

	local_irq_disable();
	thread = tw_thread_current(true);
	if (thread)
		tw_meter_hold(thread, false);
	local_irq_enable();
	WRITE_ONCE(tw_marks.task, current);
	return thread ? 0 : tw_refuse(-ENOSPC, "no room for staprun's own counts");
}

void tw_gaps_close(void)
{
	local_irq_disable();
	tw_thread_forget_current();
	local_irq_enable();
	WRITE_ONCE(tw_marks.task, NULL);
}

void tw_gaps_begin(unsigned int marks)
{
	tw_marks.count = marks;
	tw_marks.next = 0;
	memset(tw_gaps, 0xff, sizeof(tw_gaps));
}

void tw_gaps_note(void)
{
	struct tw_thread *thread;
	unsigned long flags;
	u64 count;

	if (current != READ_ONCE(tw_marks.task) || !tw_marks.count)
		return;
	local_irq_save(flags);
	thread = tw_thread_current(false);
	for (unsigned int i = 0; thread && i < tw_thread_counts.counter_count; i++) {
		tw_thread_read(thread, i, &count);
		count -= tw_meter_cost(thread, i, count);
		if (tw_marks.next)
			tw_gaps[tw_marks.next - 1][i] =
				min(tw_gaps[tw_marks.next - 1][i], count - tw_marks.last[i]);
		tw_marks.last[i] = count;
	}
	tw_marks.next = (tw_marks.next + 1) % tw_marks.count;
	local_irq_restore(flags);
}

noinline void tw_gaps_mark(void)
{
	TW_MARK(0, 0);
}
