/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a kernel gives an architecture that exports no unwinder of its own. */
#ifndef TW_COMPAT_STACKS_H
#define TW_COMPAT_STACKS_H

#include <linux/stacktrace.h>

#include "features.h"

/* Returns how many frames it saved, or -1 if this kernel has no way. */
static inline int tw_save_task_stack(struct task_struct *task, unsigned long *frames,
				     unsigned int size)
{
#if TW_HAVE_STACK_TRACE_SAVE_TSK
	return (int)stack_trace_save_tsk(task, frames, size, 0);
#else
	return -1;
#endif
}

#endif
