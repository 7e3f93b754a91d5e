/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fault-safe reads. None sleeps, so user memory that is paged out cannot be read. */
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

#endif
