// SPDX-License-Identifier: GPL-2.0-or-later
#include "user_costs.h"

#include <asm/syscall.h>

#include "arch/contract.h"
#include "compat/files.h"
#include "compat/tracepoints.h"
#include "compat/uprobes.h"
#include "core/source.h"
#include "core/tracepoint_hook.h"
#include "gaps.h"

#define TW_STEP_COST_AT_LEAST 16

static const unsigned char tw_step_offsets[TW_STEP_CLASSES + 1] = { TW_ARCH_STEP_OFFSETS };

static struct {
	u64 untraced_call[TW_COUNTERS_MAX];
	u64 first_step[TW_COUNTERS_MAX];
	bool has_stepped;
	struct file *samples;
	struct tw_uprobe uprobes[TW_STEP_CLASSES + 1];
} tw_user_costs;

long tw_user_costs_wanted(void)
{
	long wanted = 0;

	for (size_t i = 0; i < tw_script.probe_count; i++) {
		const struct tw_probe_kind *kind = tw_script.probes[i].kind;

		if (kind->is_syscall ||
		    (kind->event && tw_tracepoint_hook_kind(kind->event) != TW_HOOK_TRACEPOINT))
			wanted |= BIT(TW_WATCHES_TIME_SYSCALLS);
		if (kind->in_user_code)
			wanted |= BIT(TW_WATCHES_TIME_UPROBES);
	}
	return wanted;
}

/* In any task that makes a call. */
static void tw_cost_syscall_hit(void *unused, struct pt_regs *regs, long word)
{
	TW_METERED(TW_HOOK_FREE,
		   syscall_get_nr(current, regs) == TW_COST_SYSCALL ? tw_gaps_note() : (void)0);
}

static struct tw_tracepoint_hook tw_cost_hooks[] = {
	{ .name = "sys_exit", .callback = tw_cost_syscall_hit },
	{ .name = "sys_enter", .callback = tw_cost_syscall_hit },
};

static int tw_cost_hook_syscalls(void)
{
	for (unsigned int i = 0; i < tw_thread_counts.counter_count; i++)
		tw_user_costs.untraced_call[i] = tw_gap_less(1, i, tw_gaps[0][i]);
	tw_gaps_begin(4);
	return tw_tracepoint_hook_require(&tw_cost_hooks[0]) ?:
		       tw_tracepoint_hook_require(&tw_cost_hooks[1]);
}

/* All that lies between a call's two hooks is theirs. Outside, a call has a cost of its own. */
static void tw_cost_finish_syscalls(void)
{
	struct tw_hook_cost *entry = &tw_hook_costs[TW_HOOK_SYSCALL_ENTRY],
			    *exit = &tw_hook_costs[TW_HOOK_SYSCALL_EXIT];

	if (!tw_cost_hooks[0].tracepoint)
		return;
	tw_tracepoint_hook_detach(&tw_cost_hooks[1]);
	tw_tracepoint_hook_detach(&tw_cost_hooks[0]);
	tracepoint_synchronize_unregister();
	for (unsigned int i = 0; i < tw_thread_counts.counter_count; i++) {
		entry->after[i] = exit->before[i] = tw_gap_less(0, i, 0) / 2;
		entry->before[i] = exit->after[i] =
			tw_gap_less(1, i, tw_user_costs.untraced_call[i]) / 2;
	}
}

static int tw_cost_uprobe_hit(TW_UPROBE_HIT(self, regs))
{
	enum tw_meter_token token = tw_meter_enter(TW_HOOK_FREE);

	tw_meter_note_uprobe(instruction_pointer(regs), token);
	tw_gaps_note();
	if (self == &tw_user_costs.uprobes[1].consumer && !tw_user_costs.has_stepped) {
		memcpy(tw_user_costs.first_step, tw_gaps[TW_STEP_OTHER],
		       sizeof(tw_user_costs.first_step));
		tw_user_costs.has_stepped = true;
	}
	tw_meter_leave(TW_HOOK_FREE, token);
	return 0;
}

static long tw_cost_hook_samples(void)
{
	static const char code[] = TW_ARCH_STEP_SAMPLES;
	struct file *file = tw_file_in_memory("stap", code, sizeof(code));
	long result = PTR_ERR_OR_ZERO(file);

	tw_user_costs.samples = result ? NULL : file;
	for (int i = 0; !result && i <= TW_STEP_CLASSES; i++) {
		tw_user_costs.uprobes[i] =
			(struct tw_uprobe){ .consumer.handler = tw_cost_uprobe_hit };
		result = tw_uprobe_register(&tw_user_costs.uprobes[i], file, tw_step_offsets[i], 0);
	}
	tw_gaps_begin(TW_STEP_CLASSES + 1);
	result = result ?: get_unused_fd_flags(O_CLOEXEC);
	if (result >= 0)
		fd_install(result, get_file(file));
	return result < 0 ? tw_refuse(result, "cannot measure the cost of a user probe (error %ld)",
				      result) :
			    result;
}

/* The way in is the same for all, and is taken for half of the cheapest round trip. */
static void tw_cost_finish_samples(void)
{
	if (!tw_user_costs.samples)
		return;
	for (int i = 0; i <= TW_STEP_CLASSES; i++)
		tw_uprobe_unregister(&tw_user_costs.uprobes[i]);
	tw_uprobes_wait();
	fput(tw_user_costs.samples);
	tw_user_costs.samples = NULL;
	for (int class = 0; class < TW_STEP_CLASSES; class ++) {
		for (unsigned int i = 0; i < tw_thread_counts.counter_count; i++) {
			struct tw_hook_cost *cost = &tw_hook_costs[TW_HOOK_UPROBE + class];

			cost->before[i] = tw_gap_less(TW_STEP_BRANCH, i, 0) / 2;
			cost->after[i] = tw_gap_less(class, i, cost->before[i]);
			/* A step takes a second trap, and so at least half as much again. */
			if (tw_gaps[class][i] >
			    tw_gaps[TW_STEP_BRANCH][i] / 2 * 3 + TW_STEP_COST_AT_LEAST)
				tw_stepped_classes |= BIT(class);
		}
	}
	tw_stepped_classes |= BIT(TW_STEP_OTHER);
	for (unsigned int i = 0; tw_user_costs.has_stepped && i < tw_thread_counts.counter_count;
	     i++)
		tw_hook_costs[TW_HOOK_FIRST_STEP].after[i] =
			tw_user_costs.first_step[i] - tw_gaps[TW_STEP_OTHER][i];
}

long tw_user_costs_step(unsigned long step)
{
	if (step == TW_WATCHES_MARK) {
		tw_gaps_mark();
		return 0;
	}
	tw_cost_finish_syscalls();
	tw_cost_finish_samples();
	switch (step) {
	case TW_WATCHES_TIME_SYSCALLS:
		tw_gaps_begin(3);
		return 0;
	case TW_WATCHES_HOOK_SYSCALLS:
		return tw_cost_hook_syscalls();
	case TW_WATCHES_TIME_UPROBES:
		return tw_cost_hook_samples();
	default:
		return step == TW_WATCHES_FINISH ? 0 : -EINVAL;
	}
}
