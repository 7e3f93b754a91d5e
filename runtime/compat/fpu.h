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
	const struct fpu *fpu = &task->thread.fpu;
#else
	/* x86_task_fpu() finds it here too, but is not exported by every configuration. */
	const struct fpu *fpu = (const void *)(task + 1);
#endif

#if TW_HAVE_FPU_FPSTATE
	return &fpu->fpstate->regs;
#else
	return &fpu->state;
#endif
}

#endif
