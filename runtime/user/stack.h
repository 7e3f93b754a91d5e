/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The current thread's user stack, and names for user addresses. Inside a handler. */
#ifndef TW_USER_STACK_H
#define TW_USER_STACK_H

#include "script/context.h"

/* Where the thread is in user mode; 0 in a kernel thread. */
long tw_user_pc(struct tw_context *c);

/* The address @depth frames up; 0 past the end. */
long tw_user_frame(struct tw_context *c, long depth);

/* At most @count addresses in hexadecimal, into a string buffer. */
void tw_user_backtrace(struct tw_context *c, char *to, long count);

enum tw_user_style {
	TW_STYLE_NAME, /* main */
	TW_STYLE_DATA, /* main+0x1c/0x40 [/bin/true] */
	TW_STYLE_MODULE, /* /bin/true */
	TW_STYLE_BUILD_ID, /* 9f3c...; empty if the file has none */
	TW_STYLE_FILE, /* true.c */
	TW_STYLE_LINE, /* 12 */
	TW_STYLE_FILE_LINE, /* true.c:12 */
	TW_STYLE_BRIEF, /* main+0x1c */
	TW_STYLE_SIMPLE, /* main+0x1c [true] */
	TW_STYLE_FULL, /* 0x401c : main+0x1c/0x40 [/bin/true] */
	TW_STYLE_FULL_LINE, /* 0x401c : main+0x1c/0x40 at true.c:12 [/bin/true] */
};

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

/* A script that defines this as 1 gets line tables. */
extern int tw_user_wants_lines;

#endif
