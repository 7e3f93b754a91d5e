// SPDX-License-Identifier: GPL-2.0-or-later
#include "watch_cost.h"

#include <linux/kprobes.h>

#include "core/source.h"
#include "watch_calls.h"

/* The least of this many leaves out cold caches and interrupts. */
#define TW_COST_ROUNDS 16

/* Only the session's thread runs these, and it borrows the session's context. */
static const char *tw_cost_watch;

static noinline void tw_cost_nothing(void)
{
	asm volatile("nop");
}

static int tw_cost_entered(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	tw_watch_start(&tw_session_cpu.context, tw_cost_watch);
	return 0;
}

static int tw_cost_returned(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	tw_watch_stop(&tw_session_cpu.context, tw_cost_watch);
	return 0;
}

static void tw_cost_measure(struct tw_watch *watch, enum tw_watch_entry entry, bool trap)
{
	u64 *cost = watch->cost[entry];
	unsigned long flags;

	tw_cost_watch = watch->site->name;
	for (int round = 0; round < TW_COST_ROUNDS; round++) {
		const u64 *counts;

		local_irq_save(flags);
		if (trap) {
			tw_cost_nothing();
		} else {
			tw_cost_entered(NULL, NULL);
			tw_cost_returned(NULL, NULL);
		}
		counts = tw_watch_last_counts(watch);
		for (unsigned int i = 0; counts && i < watch->event_count; i++)
			cost[i] = round ? min(cost[i], counts[i]) : counts[i];
		local_irq_restore(flags);
	}
	memset(watch->summaries, 0, nr_cpu_ids * sizeof(*watch->summaries));
	watch->last_entry = TW_WATCH_BY_TRAP;
}

int tw_watch_measure_costs(void)
{
	static struct kretprobe probe = { .entry_handler = tw_cost_entered,
					  .handler = tw_cost_returned,
					  .maxactive = 2 };
	struct tw_context *c = &tw_session_cpu.context;
	struct tw_thread *thread;
	unsigned long flags;
	bool traps;

	probe.kp.addr = (kprobe_opcode_t *)tw_cost_nothing;
	/* A kernel that refuses this has no return probes to measure either. */
	traps = register_kretprobe(&probe) == 0;
	for (struct tw_watch *watch = tw_watches; watch < tw_watches + tw_watch_count; watch++) {
		if (!watch->site->depth)
			continue;
		tw_cost_measure(watch, TW_WATCH_BY_CALL, false);
		tw_cost_measure(watch, TW_WATCH_BY_TRAP, traps);
	}
	if (traps)
		unregister_kretprobe(&probe);
	local_irq_save(flags);
	thread = tw_thread_current(false);
	if (thread)
		memset(thread->data, 0, tw_thread_counts.data_words * sizeof(u64));
	local_irq_restore(flags);
	return c->last_error ? tw_refuse(-EIO, "%s", c->last_error) : 0;
}
