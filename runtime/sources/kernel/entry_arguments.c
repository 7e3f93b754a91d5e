// SPDX-License-Identifier: GPL-2.0-or-later
#include "entry_arguments.h"

#include <linux/hash.h>

#include "arch/contract.h"
#include "core/source.h"

#define TW_SAVED_CALL_BITS 12
#define TW_CALL_BUSY 1UL

/*
 * No two calls in progress begin with the same stack pointer, so that names a call. A writer owns
 * the slot while its name is TW_CALL_BUSY; a reader checks the name before and after.
 */
static struct tw_saved_call {
	unsigned long stack_pointer;
	unsigned long arguments[TW_ARCH_ARGUMENT_COUNT];
} * tw_saved_calls;

int tw_entry_arguments_prepare(void)
{
	if (!tw_saved_calls)
		tw_saved_calls =
			tw_alloc(1 << TW_SAVED_CALL_BITS, sizeof(*tw_saved_calls), "entry values");
	return tw_saved_calls ? 0 : -ENOMEM;
}

void tw_entry_arguments_save(struct pt_regs *regs)
{
	struct tw_saved_call *call =
		&tw_saved_calls[hash_long(kernel_stack_pointer(regs), TW_SAVED_CALL_BITS)];

	/* Until every hook is attached, a later call could go unseen and inherit the slot. */
	if (atomic_read(&tw_state.gate) & TW_GATE_CLOSED ||
	    xchg(&call->stack_pointer, TW_CALL_BUSY) == TW_CALL_BUSY)
		return;
	for (unsigned int i = 0; i < TW_ARCH_ARGUMENT_COUNT; i++)
		WRITE_ONCE(call->arguments[i], regs_get_kernel_argument(regs, i));
	smp_store_release(&call->stack_pointer, kernel_stack_pointer(regs));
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
