// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No two calls in progress begin with the same stack pointer, so that names a call. Nothing says when
 * one ends: its note is used again by a call that begins as high on that stack, or higher.
 */
#include "entry_arguments.h"

#include "arch/contract.h"
#include "core/source.h"
#include "core/task_notes.h"

struct tw_saved_call {
	struct tw_task_note note;
	unsigned long stack_pointer;
	unsigned long arguments[TW_ARCH_ARGUMENT_COUNT];
};

static struct tw_task_notes tw_saved_calls;

int tw_entry_arguments_prepare(void)
{
	if (tw_saved_calls.buckets)
		return 0;
	return tw_task_notes_init(&tw_saved_calls, sizeof(struct tw_saved_call), "entry values");
}

/* Stacks and tasks come and go, but their addresses recur. Any other stack is its CPU's. */
static const void *tw_owner_of_stack(unsigned long stack_pointer)
{
	if (stack_pointer - (unsigned long)current->stack < THREAD_SIZE)
		return current;
	return (const void *)(stack_pointer & PAGE_MASK);
}

static bool tw_saved_call_is_over(const struct tw_saved_call *call, unsigned long stack_pointer)
{
	return call->stack_pointer <= stack_pointer ||
	       call->stack_pointer - stack_pointer >= THREAD_SIZE;
}

/* In a kprobe, so no other can run on this CPU meanwhile. */
void tw_entry_arguments_save(struct pt_regs *regs)
{
	unsigned long stack_pointer = kernel_stack_pointer(regs);
	const void *owner = tw_owner_of_stack(stack_pointer);
	struct tw_saved_call *call;

	/* Until every hook is attached, a later call could go unseen and inherit the note. */
	if (atomic_read(&tw_state.gate) & TW_GATE_CLOSED)
		return;
	tw_for_each_task_note(note, &tw_saved_calls, owner)
		if (READ_ONCE(note->owner) == owner &&
		    tw_saved_call_is_over((struct tw_saved_call *)note, stack_pointer))
			tw_task_note_free(note);
	call = (struct tw_saved_call *)tw_task_note_take(&tw_saved_calls, owner);
	if (!call)
		return;
	call->stack_pointer = stack_pointer;
	for (unsigned int i = 0; i < TW_ARCH_ARGUMENT_COUNT; i++)
		call->arguments[i] = regs_get_kernel_argument(regs, i);
}

long tw_entry_argument(struct tw_context *c, long stack_pointer, long position)
{
	const void *owner = tw_owner_of_stack(stack_pointer);

	tw_for_each_task_note(note, &tw_saved_calls, owner) {
		const struct tw_saved_call *call = (const struct tw_saved_call *)note;

		if (READ_ONCE(note->owner) == owner && call->stack_pointer == stack_pointer)
			return (long)call->arguments[position];
	}
	tw_error(
		c,
		"this value was only known at the function's entry, and was not kept for this call");
	return 0;
}
