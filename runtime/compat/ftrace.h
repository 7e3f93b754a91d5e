/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where ftrace cannot give a function's arguments cheaply, its entry is a kprobe. */
#ifndef TW_COMPAT_FTRACE_H
#define TW_COMPAT_FTRACE_H

#include <linux/ftrace.h>

#include "features.h"

#if defined(CONFIG_X86_64) && defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)

#define tw_ftrace_ops ftrace_ops

static inline bool tw_ftrace_gives_arguments(void)
{
	return true;
}

/* What an ftrace_ops needs for the arguments, and for a callback that guards itself. */
static inline unsigned long tw_ftrace_flags(void)
{
	unsigned long flags =
		IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) ? 0 : FTRACE_OPS_FL_SAVE_REGS;

#if TW_HAVE_FTRACE_RECURSION_SAFE
	flags |= FTRACE_OPS_FL_RECURSION_SAFE;
#endif
	return flags;
}

/* Adds all of the addresses to the filter or none; or removes them. */
static inline int tw_ftrace_filter(struct ftrace_ops *ops, unsigned long *addresses, size_t count,
				   bool remove)
{
#if TW_HAVE_FTRACE_FILTER_IPS
	return ftrace_set_filter_ips(ops, addresses, count, remove, 0);
#else
	for (size_t done = 0; done < count; done++) {
		int error = ftrace_set_filter_ip(ops, addresses[done], remove, 0);

		while (error && done--)
			ftrace_set_filter_ip(ops, addresses[done], !remove, 0);
		if (error)
			return error;
		cond_resched();
	}
	return 0;
#endif
}

static inline void tw_ftrace_filter_free(struct ftrace_ops *ops)
{
#if TW_HAVE_FTRACE_FREE_FILTER
	ftrace_free_filter(ops);
#else
	/* An empty filter takes no memory. */
	ftrace_set_filter_ip(ops, 0, 0, 1);
#endif
}

static inline int tw_ftrace_set_registered(struct ftrace_ops *ops, bool on)
{
	return on ? register_ftrace_function(ops) : unregister_ftrace_function(ops);
}

#else

struct tw_ftrace_ops {
	void *func, *private;
	unsigned long flags;
};

#define tw_ftrace_gives_arguments() false
#define tw_ftrace_flags() 0
#define tw_ftrace_filter(ops, addresses, count, remove) ((void)(addresses), -EOPNOTSUPP)
#define tw_ftrace_filter_free(ops) ((void)(ops))

static inline int tw_ftrace_set_registered(struct tw_ftrace_ops *ops, bool on)
{
	return -EOPNOTSUPP;
}

#endif

#if TW_HAVE_FTRACE_REGS
#define tw_ftrace_regs ftrace_regs
#else
#define tw_ftrace_regs pt_regs
#endif

/* Only the arguments, the stack and frame pointers and the program counter are filled in. */
static inline struct pt_regs *tw_ftrace_registers(struct tw_ftrace_regs *saved)
{
	return (struct pt_regs *)saved;
}

/* The address that ftrace reports for a function: after its landing pad, if it has one. */
static inline unsigned long tw_ftrace_site(unsigned long function)
{
#ifdef CONFIG_X86_KERNEL_IBT
	static const u8 nop5[] = { 0x0f, 0x1f, 0x44 };
	const u8 *code = (const u8 *)function;

	/* A call, a jump to a BPF trampoline, a breakpoint while it is patched, or nothing. */
	if (code[0] != 0xe8 && code[0] != 0xe9 && code[0] != 0xcc &&
	    memcmp(code, nop5, sizeof(nop5)) != 0)
		return function + 4;
#endif
	return function;
}

/* In a callback, the program counter is past the site's call. */
static inline unsigned long tw_ftrace_site_of_registers(struct pt_regs *regs)
{
#ifdef CONFIG_FUNCTION_TRACER
	return instruction_pointer(regs) - MCOUNT_INSN_SIZE;
#else
	return instruction_pointer(regs);
#endif
}

/* Process context, one caller at a time. Such a kprobe writes no breakpoint. */
static inline bool tw_kprobe_would_use_ftrace(unsigned long address)
{
	bool found = false;
#if defined(CONFIG_X86_64) && defined(CONFIG_KPROBES_ON_FTRACE)
	static struct ftrace_ops trial; /* never registered */

	found = !ftrace_set_filter_ip(&trial, address, 0, 1);
	tw_ftrace_filter_free(&trial);
	memset(&trial, 0, sizeof(trial));
#endif
	return found;
}

#endif
