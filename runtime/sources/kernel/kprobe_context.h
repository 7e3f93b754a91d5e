/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a kprobe can learn about the call that it is in. Only kprobe.c includes this. */
#ifndef TW_SOURCES_KERNEL_KPROBE_CONTEXT_H
#define TW_SOURCES_KERNEL_KPROBE_CONTEXT_H

#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/stacktrace.h>

#include "core/source.h"
#include "shared/callers.h"

#define TW_SAVED_CALL_BITS 12
#define TW_ARGUMENT_REGISTERS (IS_ENABLED(CONFIG_ARM64) ? 8 : 6)
#define TW_CALL_BUSY 1UL
#define TW_TRACE_DEPTH (20 + TW_CALLERS_MAX) /* the kprobe's own frames, and then the callers */
#define TW_ENTRY_SLACK 16 /* a landing pad and an ftrace call */

/*
 * No two calls in progress begin with the same stack pointer, so that names a call. A writer owns
 * the slot while its name is TW_CALL_BUSY; a reader checks the name before and after.
 */
static struct tw_saved_call {
	unsigned long stack_pointer;
	unsigned long arguments[TW_ARGUMENT_REGISTERS];
} * tw_saved_calls;

static int tw_prepare_saved_arguments(void)
{
	tw_saved_calls =
		tw_saved_calls ?:
			tw_alloc(1 << TW_SAVED_CALL_BITS, sizeof(*tw_saved_calls), "entry values");
	return tw_saved_calls ? 0 : -ENOMEM;
}

/* Any context. */
static int tw_save_arguments(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct tw_saved_call *call =
		&tw_saved_calls[hash_long(kernel_stack_pointer(regs), TW_SAVED_CALL_BITS)];

	/* Until every hook is attached, a later call could go unseen and inherit the slot. */
	if (atomic_read(&tw_state.gate) & TW_GATE_CLOSED ||
	    xchg(&call->stack_pointer, TW_CALL_BUSY) == TW_CALL_BUSY)
		return 0;
	for (unsigned int i = 0; i < TW_ARGUMENT_REGISTERS; i++)
		WRITE_ONCE(call->arguments[i], regs_get_kernel_argument(regs, i));
	smp_store_release(&call->stack_pointer, kernel_stack_pointer(regs));
	return 0;
}

long tw_entry_argument(struct tw_context *c, long stack_pointer, long position)
{
	const struct tw_saved_call *call =
		&tw_saved_calls[hash_long(stack_pointer, TW_SAVED_CALL_BITS)];

	if (smp_load_acquire(&call->stack_pointer) == stack_pointer) {
		unsigned long value = smp_load_acquire(&call->arguments[position]);

		if (READ_ONCE(call->stack_pointer) == stack_pointer)
			return (long)value;
	}
	tw_error(
		c,
		"this value was only known at the function's entry, and was not kept for this call");
	return 0;
}

static unsigned long tw_return_address_at_entry(struct pt_regs *regs)
{
#ifdef CONFIG_ARM64
	return procedure_link_pointer(regs);
#else
	return *(const unsigned long *)kernel_stack_pointer(regs);
#endif
}

/* Any context. A return probe may have replaced a return address, which only the unwinder undoes. */
static noinline bool tw_called_through(struct pt_regs *regs, bool at_entry,
				       const unsigned long *callers, long count)
{
	unsigned long trace[TW_TRACE_DEPTH];
	unsigned int depth, at = 0;

	if (at_entry && count == 1 && tw_return_address_at_entry(regs) == callers[0])
		return true;
	depth = stack_trace_save(trace, TW_TRACE_DEPTH, 0);
	while (at < depth && trace[at] - (instruction_pointer(regs) - 1) > TW_ENTRY_SLACK)
		at++;
	/* A frame-pointer unwinder does not see a caller that is still in the link register. */
	if (IS_ENABLED(CONFIG_ARM64) && at_entry) {
		if (tw_return_address_at_entry(regs) != *callers++)
			return false;
		count--;
	}
	return at + count < depth && !memcmp(trace + at + 1, callers, count * sizeof(*callers));
}

#endif
