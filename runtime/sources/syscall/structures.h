/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a system call's arguments point to, as text. */
#ifndef TW_SOURCES_SYSCALL_STRUCTURES_H
#define TW_SOURCES_SYSCALL_STRUCTURES_H

#include "writing.h"

/* Reads signed words; a @size of 0 is the process's long. */
bool tw_user_words(long *words, ulong address, int count, int size);

/* Returns false, having written nothing, if it cannot be read or the kind is not a structure's. */
bool tw_text_structure(struct tw_text *text, enum tw_syscall_kind kind, ulong address);

#endif
