/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a file's variables are in the current process. Inside a handler. */
#ifndef TW_USER_ADDRESS_H
#define TW_USER_ADDRESS_H

#include "stack.h"

/* Where the file with this name and size starts; an error if the process has not mapped it. */
long tw_user_file_start(struct tw_context *c, const char *name, long size);

/* Where the file that is mapped at @address starts; an error if there is none. */
long tw_user_file_start_at(struct tw_context *c, long address);

/* What the thread's own variables are found from. */
long tw_user_thread_pointer(struct tw_context *c);

/* This thread's block of a library's variables, by the number that glibc's loader gave the library. */
long tw_user_thread_block(struct tw_context *c, long module);

/* The same, from the argument of the library's TLS descriptor for the variable at @offset. */
long tw_user_described_block(struct tw_context *c, long argument, long offset);

#endif
