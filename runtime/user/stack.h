/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The current thread's user stack, and names for user addresses. Inside a handler. */
#ifndef TW_USER_STACK_H
#define TW_USER_STACK_H

#include "script/context.h"
#include "shared/stack_abi.h"

/* Where the thread is in user mode; 0 in a kernel thread. */
long tw_user_pc(struct tw_context *c);

/* The address @depth frames up; 0 past the end. */
long tw_user_frame(struct tw_context *c, long depth);

/* At most @count addresses in hexadecimal, into a string buffer. */
void tw_user_backtrace(struct tw_context *c, char *to, long count);

/* Into a string buffer. Returns whether the address is in a file; what is not known is in hex. */
_Bool tw_user_name(struct tw_context *c, char *to, long address, enum tw_user_style style);

/* A line for each address in @stack, into a string buffer; or, if @to is NULL, to the output. */
void tw_user_name_stack(struct tw_context *c, char *to, const char *stack,
			enum tw_user_style style);

/* The same for the stack as it is now. A @pc other than 0 starts from there, with @sp and @fp. */
void tw_user_name_backtrace(struct tw_context *c, char *to, enum tw_user_style style, long pc,
			    long sp, long fp);

/* The symbols of @stack, last first, into a string buffer. */
void tw_user_fold_stack(struct tw_context *c, char *to, const char *stack);

/* A token for all of the current thread's stack, with the kernel's frames if asked; or "" if it has none. */
void tw_whole_stack(struct tw_context *c, char *to, _Bool with_kernel);

/* These three are for begin and end probes. The same for a thread that is not running. */
void tw_whole_stack_of(struct tw_context *c, char *to, long tid, _Bool with_kernel);

/* The lowest id above @tid of a thread that --cgroup lets through; or 0. */
long tw_next_thread(struct tw_context *c, long tid);

/* Waits until the stack of @token is known, and gives the token that all equal stacks have. */
void tw_settled_stack(struct tw_context *c, char *to, const char *token);

/* A script that defines this as 1 gets line tables. */
extern int tw_user_wants_lines;

#endif
