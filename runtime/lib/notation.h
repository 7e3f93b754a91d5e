/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text from the kernel's own printf, as "%p" and then a notation such as "I6c". Handler context. */
#ifndef TW_LIB_NOTATION_H
#define TW_LIB_NOTATION_H

#include "script/context.h"

/* Of a number, such as a function's address. */
void tw_word_notation(struct tw_context *c, char *to, long word, const char *notation);

/* Of a copy of the first 32 bytes at @address, with zeros after @size. */
void tw_memory_notation(struct tw_context *c, char *to, long address, unsigned long size,
			const char *notation);

#endif
