/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a handler fits on the stack that it would run on. Any context, with the CPU marked busy. */
#ifndef TW_CORE_STACK_ROOM_H
#define TW_CORE_STACK_ROOM_H

#include <linux/sched.h>

#include "state/state.h"

/* The gate's quick test, which is false on any stack but the task's own. */
static __always_inline bool tw_task_stack_has_room(const struct task_struct *task)
{
	return current_stack_pointer - THREAD_SIZE - (unsigned long)task->stack >
	       tw_state.stack_limit;
}

bool tw_stack_has_room(struct tw_cpu *cpu);

#endif
