/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a kprobe was reached through certain calls. Only kprobe.c includes this. */
#ifndef TW_SOURCES_KERNEL_CALLERS_H
#define TW_SOURCES_KERNEL_CALLERS_H

#include "arch/contract.h"

struct tw_caller_check {
	struct tw_kernel_walk walk;
	const unsigned long *callers;
	long count;
	long matched; /* -1 before the probe's own place */
	bool at_entry;
};

static bool tw_caller_check_visit(struct tw_kernel_walk *walk, unsigned long address)
{
	struct tw_caller_check *check = container_of(walk, struct tw_caller_check, walk);

	if (check->matched >= 0 && address != check->callers[check->matched])
		return false;
	return ++check->matched < check->count;
}

static bool tw_caller_check_is_at_entry(struct tw_kernel_walk *walk, unsigned long address)
{
	return container_of(walk, struct tw_caller_check, walk)->at_entry;
}

/* Any context. */
static noinline bool tw_called_through(struct pt_regs *regs, bool at_entry,
				       const unsigned long *callers, long count)
{
	struct tw_caller_check check = {
		.walk = { .visit = tw_caller_check_visit,
			  .is_function_entry = tw_caller_check_is_at_entry },
		.callers = callers,
		.count = count,
		.matched = -1,
		.at_entry = at_entry,
	};

	if (at_entry && count == 1)
		return tw_arch_return_address_at_entry(regs) == callers[0];
	tw_arch_walk_stack(&check.walk, regs, instruction_pointer(regs) - TW_ARCH_KPROBE_ADVANCE);
	return check.matched == count;
}

#endif
