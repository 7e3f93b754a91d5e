/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where x86 saves a task's vector registers. */
#ifndef TW_COMPAT_FPU_H
#define TW_COMPAT_FPU_H

#include <asm/fpu/types.h>
#include <linux/sched.h>

#include "features.h"

static inline const union fpregs_state *tw_saved_fpu_registers(struct task_struct *task)
{
#if TW_HAVE_THREAD_FPU
	return &task->thread.fpu.fpstate->regs;
#else
	return &x86_task_fpu(task)->fpstate->regs;
#endif
}

#endif
