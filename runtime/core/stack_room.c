// SPDX-License-Identifier: GPL-2.0-or-later
#include "stack_room.h"

#include "arch/contract.h"

/* What nested calls may use of a stack whose end cannot be seen. */
#define TW_UNSEEN_STACK_ALLOWANCE 2048

/* stap writes in what the compiler has measured. */
static const volatile long tw_script_stack_use
	__attribute__((__used__, __section__(TW_STACK_USE_SECTION))) = TW_SCRIPT_STACK_MAX;

static bool tw_is_on_task_stack(void)
{
	return current_stack_pointer - (unsigned long)current->stack < THREAD_SIZE;
}

/* An NMI's has only 8 KiB, so here a script is given what it needs and not the most that it might. */
static unsigned long tw_other_stack_needed(void)
{
	return tw_limits.min_stack - TW_SCRIPT_STACK_MAX + TW_RUNTIME_STACK + tw_script_stack_use;
}

/* Of an interrupt's or an exception's stack, by the guard page below it; or 0 if it has none. */
static unsigned long tw_other_stack_bottom(struct tw_cpu *cpu)
{
	unsigned long page = current_stack_pointer & PAGE_MASK, bottom = page;
	struct tw_known_stack *known = &cpu->stacks[(page >> PAGE_SHIFT) % TW_KNOWN_STACKS];

	if (known->page == page)
		return known->bottom;
	while (page - bottom < THREAD_SIZE && tw_arch_page_is_memory(bottom - PAGE_SIZE))
		bottom -= PAGE_SIZE;
	*known = (struct tw_known_stack){ .page = page,
					  .bottom = page - bottom < THREAD_SIZE ? bottom : 0 };
	return known->bottom;
}

bool tw_stack_has_room(struct tw_cpu *cpu)
{
	if (tw_is_on_task_stack())
		return tw_task_stack_has_room(current);
	return current_stack_pointer - tw_other_stack_bottom(cpu) >= tw_other_stack_needed();
}

unsigned long tw_stack_floor(void)
{
	unsigned long bottom;

	if (tw_is_on_task_stack())
		return (unsigned long)current->stack + tw_limits.min_stack;
	bottom = tw_other_stack_bottom(this_cpu_ptr(tw_cpus));
	return bottom ? bottom + tw_other_stack_needed() :
			current_stack_pointer - TW_UNSEEN_STACK_ALLOWANCE;
}
