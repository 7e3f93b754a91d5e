/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tracepoints that the runtime hooks for itself. */
#ifndef TW_COMPAT_TRACEPOINTS_H
#define TW_COMPAT_TRACEPOINTS_H

#include <linux/binfmts.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>
#include <trace/events/syscalls.h>

#include "features.h"

#if TW_HAVE_SWITCH_STATE
#define TW_SWITCH_PARAMETERS(previous, next)                                                \
	void *data, bool preempted, struct task_struct *previous, struct task_struct *next, \
		unsigned int state
#else
#define TW_SWITCH_PARAMETERS(previous, next) \
	void *data, bool preempted, struct task_struct *previous, struct task_struct *next
#endif

/* Whether a callback on sys_enter or sys_exit may take a page fault. */
#define TW_SYSCALL_HOOKS_SLEEP TW_HAVE_FAULTABLE_TRACEPOINTS

/* Fails to compile unless @callback has the type that the kernel calls it by. */
#define TW_CHECK_CALLBACK(tracepoint, callback)                     \
	static inline void __maybe_unused tw_check_##callback(void) \
	{                                                           \
		check_trace_callback_type_##tracepoint(callback);   \
	}

/* Where arguments on the stack begin. sparse does not know the built-in. */
#ifdef __CHECKER__
#define tw_caller_stack_pointer() 0UL
#else
#define tw_caller_stack_pointer() ((unsigned long)__builtin_dwarf_cfa())
#endif

#endif
