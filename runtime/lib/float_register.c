// SPDX-License-Identifier: GPL-2.0-or-later
/* Interrupts are off, so the registers stay where they are: in the CPU, or saved in the task. */
#include "float_register.h"

#include <linux/sched.h>

#ifdef CONFIG_X86
#include <asm/fpu/types.h>

#ifndef x86_task_fpu
#define x86_task_fpu(task) (&(task)->thread.fpu)
#endif

static long tw_saved_float_register(long number)
{
	const union fpregs_state *saved = &x86_task_fpu(current)->fpstate->regs;

	/* XSAVE leaves out registers that are all zero. */
	if (cpu_feature_enabled(X86_FEATURE_XSAVE) &&
	    !(saved->xsave.header.xfeatures & XFEATURE_MASK_SSE))
		return 0;
	return saved->fxsave.xmm_space[4 * number] | (long)saved->fxsave.xmm_space[4 * number + 1]
							     << 32;
}

#define TW_READ_XMM(n)                                              \
	case n:                                                     \
		asm volatile("movq %%xmm" #n ", %0" : "=r"(value)); \
		break

long tw_float_register(struct tw_context *c, long number)
{
	long value = 0;

	if (test_thread_flag(TIF_NEED_FPU_LOAD))
		return tw_saved_float_register(number);
	switch (number) {
		TW_READ_XMM(0);
		TW_READ_XMM(1);
		TW_READ_XMM(2);
		TW_READ_XMM(3);
		TW_READ_XMM(4);
		TW_READ_XMM(5);
		TW_READ_XMM(6);
		TW_READ_XMM(7);
		TW_READ_XMM(8);
		TW_READ_XMM(9);
		TW_READ_XMM(10);
		TW_READ_XMM(11);
		TW_READ_XMM(12);
		TW_READ_XMM(13);
		TW_READ_XMM(14);
		TW_READ_XMM(15);
	}
	return value;
}
#endif
