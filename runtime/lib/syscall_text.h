/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A system call's arguments as text, in its probes. Memory that cannot be read shows as its address. */
#ifndef TW_LIB_SYSCALL_TEXT_H
#define TW_LIB_SYSCALL_TEXT_H

#include "../sources/syscall.h"

void tw_syscall_argstr(struct tw_context *c, char *to);
void tw_syscall_text(struct tw_context *c, char *to, long position);

/* A string or a buffer, escaped but with no quotes. */
void tw_syscall_unquoted(struct tw_context *c, char *to, long position);

/* Of the second argument's socket address: 0 family, 1 address, 2 port, 3 flow, 4 scope. */
void tw_syscall_address(struct tw_context *c, char *to, long part);

/* An element of the array that an argument points to, or 0. A @size of 0 is the process's long. */
long tw_syscall_word(struct tw_context *c, long position, long index, long size);

#endif
