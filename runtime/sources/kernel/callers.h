/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a kprobe was reached through certain calls. Only kprobe.c includes this. */
#ifndef TW_SOURCES_KERNEL_CALLERS_H
#define TW_SOURCES_KERNEL_CALLERS_H

#include <linux/stacktrace.h>

#include "arch/contract.h"
#include "shared/callers.h"

#define TW_TRACE_DEPTH (20 + TW_CALLERS_MAX) /* the kprobe's own frames, and then the callers */
#define TW_PROLOGUE_SLACK 16 /* a landing pad and an ftrace call */

/* Any context. */
static noinline bool tw_called_through(struct pt_regs *regs, bool at_entry,
				       const unsigned long *callers, long count)
{
	unsigned long trace[TW_TRACE_DEPTH];
	unsigned int depth, at = 0;

	if (at_entry && count == 1 && tw_arch_return_address_at_entry(regs) == callers[0])
		return true;
	depth = stack_trace_save(trace, TW_TRACE_DEPTH, 0);
	while (at < depth && trace[at] - (instruction_pointer(regs) - 1) > TW_PROLOGUE_SLACK)
		at++;
	if (!TW_ARCH_UNWINDS_AT_ENTRY && at_entry) {
		if (tw_arch_return_address_at_entry(regs) != *callers++)
			return false;
		count--;
	}
	return at + count < depth && !memcmp(trace + at + 1, callers, count * sizeof(*callers));
}

#endif
