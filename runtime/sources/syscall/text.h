/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A system call's arguments as text, in its probes. Memory that cannot be read shows as its address. */
#ifndef TW_SOURCES_SYSCALL_TEXT_H
#define TW_SOURCES_SYSCALL_TEXT_H

#include "syscall.h"

/* Of the current process's long. */
int tw_user_word_size(void);

void tw_syscall_argstr(struct tw_context *c, char *to);
void tw_syscall_text(struct tw_context *c, char *to, long position);

/*
 * In any probe: @value as an argument of that kind. @beside is the length of a buffer or an address,
 * the level of a socket option, or the family of a protocol.
 */
void tw_syscall_value_text(char *to, enum tw_syscall_kind kind, long value, long beside);

/* A string or a buffer as it is, up to a NUL; or "". */
void tw_syscall_unquoted(struct tw_context *c, char *to, long position);

/* Of a socket address in user memory: 0 family, 1 address, 2 port, 3 flow, 4 scope. */
void tw_syscall_address(char *to, long pointer, long length, long part);

/* An element of the array that an argument points to, or 0. A @size of 0 is the process's long. */
long tw_syscall_word(struct tw_context *c, long position, long index, long size);

#endif
