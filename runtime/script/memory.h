/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fault-safe reads. None sleeps; core/attempt.h says what happens if a page of user memory is absent. */
#ifndef TW_SCRIPT_MEMORY_H
#define TW_SCRIPT_MEMORY_H

#include "context.h"

/* An unsigned integer of 1, 2, 4 or 8 bytes. A fault raises an error. */
long tw_read_kernel(struct tw_context *c, long address, long size);
long tw_read_user(struct tw_context *c, long address, long size);

/* These raise nothing, and return whether all went well. */
_Bool tw_copy_kernel(void *to, long address, unsigned long size);
_Bool tw_copy_user(void *to, long address, unsigned long size);

/* At most @limit bytes of a C string, into a string buffer. */
_Bool tw_copy_kernel_string(char *to, long address, long limit);
_Bool tw_copy_user_string(char *to, long address, long limit);

/* Guru mode's writes. They raise an error where a read would, and on read-only memory. */
long tw_write_kernel(struct tw_context *c, long address, long size, long value);
long tw_write_user(struct tw_context *c, long address, long size, long value);

tw_inline long tw_event_register_set(struct tw_context *c, long offset, long value)
{
	return *(long *)((char *)c->regs + offset) = value;
}

/* A register of the probed code, or of the task in user mode. An error if there are none. */
long tw_saved_register(struct tw_context *c, long offset, long user);
long tw_saved_register_set(struct tw_context *c, long offset, long user, long value);

/* @word with @bits bits, fewer than 64, replaced from bit @first. */
tw_inline long tw_insert(struct tw_context *c, long word, long value, long first, long bits)
{
	unsigned long mask = ((1UL << bits) - 1) << first;

	return (long)((word & ~mask) | ((unsigned long)value << first & mask));
}

/* The quotient, or with @remainder what is left over. */
long tw_divide_unsigned(struct tw_context *c, long dividend, long divisor, long remainder);

/* C's comma operator. */
tw_inline long tw_second(struct tw_context *c, long first, long second)
{
	return second;
}

/* A C string in quotes, or its address if it cannot be read. A @limit of 0 is none. */
void tw_show_string(struct tw_context *c, char *to, long address, long limit, long user);

/* @text; or @fallback if computing it raised an error, which is then cleared. */
void tw_text_or(struct tw_context *c, char *to, long first, const char *text, const char *fallback);

/* For the runtime: the same for an untagged address, with no note of a failure. It reads no device. */
_Bool tw_read_user_memory(void *to, unsigned long address, unsigned long size);

#endif
