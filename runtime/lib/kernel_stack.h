/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's stack and symbols. Text goes to a string buffer, or with NULL to the output. */
#ifndef TW_LIB_KERNEL_STACK_H
#define TW_LIB_KERNEL_STACK_H

#include "script/context.h"
#include "shared/stack_abi.h"

struct task_struct;

/* Where the probe fired: in a return probe, where the function returns to. 0 if it has no registers. */
long tw_kernel_pc(struct tw_context *c);
_Bool tw_event_is_in_user_mode(struct tw_context *c);

/* The address at @depth in the backtrace, from 0. Raises an error past its end. */
long tw_kernel_frame(struct tw_context *c, long depth);
long tw_kernel_frame_or_zero(struct tw_context *c, long depth);

/* Where the probed function was called from, or 0. */
long tw_kernel_caller(struct tw_context *c);

enum tw_symbol_style {
	TW_SYMBOL_ADDRESS, /* 0xffffffff81234567, with spaces between */
	TW_SYMBOL_NAME, /* vfs_read */
	TW_SYMBOL_DATA, /* vfs_read+0x5/0x310 [kernel] */
	TW_SYMBOL_BRIEF_LINE, /* vfs_read+0x5 [kernel] */
	TW_SYMBOL_FULL_LINE, /* the address, " : " and the data */
};

/* At most @count frames, and at most MAXBACKTRACE. */
void tw_kernel_backtrace(struct tw_context *c, char *to, long count, enum tw_symbol_style style);
void tw_kernel_symbol(struct tw_context *c, char *to, long address, enum tw_symbol_style style);

/* Addresses; none for a task that is idle, dead or on another CPU. Raises an error if it is no task. */
void tw_task_backtrace(struct tw_context *c, char *to, long task);

/* To the kernel's log, whose locks the probed code may hold. */
void tw_log_backtrace(void);

/* For hexadecimal addresses with spaces between. */
void tw_kernel_symbols(struct tw_context *c, char *to, const char *addresses,
		       enum tw_symbol_style style);

/* "kernel" or a module's name. Raises an error if the address is in neither. */
void tw_kernel_module_at(struct tw_context *c, char *to, long address);

/* Returns how many it stored, of the event's stack or of a @task whose stack cannot be freed meanwhile. */
long tw_kernel_frames(struct tw_context *c, struct task_struct *task, struct tw_stack_frame *frames,
		      long limit);

#endif
