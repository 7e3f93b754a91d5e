/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Differences between kernels, found by feature and never by version. stap defines
 * TW_EXPORTED_name for each such macro that the runtime mentions, if the kernel exports that name.
 */
#ifndef TW_COMPAT_KERNEL_H
#define TW_COMPAT_KERNEL_H

#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#ifndef __no_stack_protector
#define __no_stack_protector
#endif

static inline void tw_hrtimer_setup(struct hrtimer *timer,
				    enum hrtimer_restart (*expired)(struct hrtimer *))
{
#ifdef TW_EXPORTED_hrtimer_setup
	hrtimer_setup(timer, expired, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	timer->function = expired;
#endif
}

/* Where ftrace cannot give the arguments cheaply, function entry is a kprobe. */
#if defined(CONFIG_X86_64) && defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) && \
	defined(TW_EXPORTED_ftrace_set_filter_ips)
#define TW_HAVE_FTRACE_ARGS

/* Only the arguments, the stack and frame pointers and the program counter are filled in. */
static inline struct pt_regs *tw_ftrace_registers(struct ftrace_regs *saved)
{
	return (struct pt_regs *)saved;
}

/* The address that ftrace reports for a function: after its landing pad, if it has one. */
static inline unsigned long tw_ftrace_site(unsigned long function)
{
#ifdef CONFIG_X86_KERNEL_IBT
	static const u8 nop5[] = { 0x0f, 0x1f, 0x44 };
	const u8 *code = (const u8 *)function;

	if (code[0] != 0xe8 && code[0] != 0xcc && memcmp(code, nop5, sizeof(nop5)) != 0)
		return function + 4;
#endif
	return function;
}
#endif

#endif
