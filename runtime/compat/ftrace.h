/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where ftrace cannot give a function's arguments cheaply, its entry is a kprobe. */
#ifndef TW_COMPAT_FTRACE_H
#define TW_COMPAT_FTRACE_H

#include <linux/ftrace.h>

#include "features.h"

#if defined(CONFIG_X86_64) && defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) && TW_HAVE_FTRACE_FILTER_IPS

#define tw_ftrace_ops ftrace_ops

static inline bool tw_ftrace_gives_arguments(void)
{
	return true;
}

static inline int tw_ftrace_filter_add(struct ftrace_ops *ops, unsigned long *addresses,
				       size_t count)
{
	return ftrace_set_filter_ips(ops, addresses, count, 0, 0);
}

static inline int tw_ftrace_filter_replace(struct ftrace_ops *ops, unsigned long *addresses,
					   size_t count)
{
	return ftrace_set_filter_ips(ops, addresses, count, 0, 1);
}

static inline void tw_ftrace_filter_free(struct ftrace_ops *ops)
{
	ftrace_free_filter(ops);
}

static inline int tw_ftrace_set_registered(struct ftrace_ops *ops, bool on)
{
	return on ? register_ftrace_function(ops) : unregister_ftrace_function(ops);
}

#else

struct ftrace_regs;

struct tw_ftrace_ops {
	void *func, *private;
};

#define tw_ftrace_gives_arguments() false
#define tw_ftrace_filter_add(ops, addresses, count) (-EOPNOTSUPP)
#define tw_ftrace_filter_replace(ops, addresses, count) (-EOPNOTSUPP)
#define tw_ftrace_filter_free(ops) ((void)0)
#define tw_ftrace_set_registered(ops, on) (-EOPNOTSUPP)

#endif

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

/* Process context, one caller at a time. Such a kprobe writes no breakpoint. */
static inline bool tw_kprobe_would_use_ftrace(unsigned long address)
{
	bool found = false;
#ifdef CONFIG_KPROBES_ON_FTRACE
	static struct ftrace_ops trial; /* never registered */

	found = !ftrace_set_filter_ip(&trial, address, 0, 1);
	ftrace_free_filter(&trial);
	memset(&trial, 0, sizeof(trial));
#endif
	return found;
}

#endif
