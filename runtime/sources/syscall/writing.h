/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files that write a system call's arguments share. Handler context, in the calling task. */
#ifndef TW_SOURCES_SYSCALL_WRITING_H
#define TW_SOURCES_SYSCALL_WRITING_H

#include <linux/kernel.h>
#include <linux/string.h>

#include "shared/syscall_kind.h"

/* A string buffer that is being filled. What does not fit is dropped. */
struct tw_text {
	char *at, *end; /* the NUL can go at @end */
};

static inline __printf(2, 3) void tw_text_add(struct tw_text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text->at += vscnprintf(text->at, text->end - text->at + 1, format, args);
	va_end(args);
}

static inline void tw_text_put(struct tw_text *text, const char *piece)
{
	while (*piece && text->at < text->end)
		*text->at++ = *piece++;
	*text->at = '\0';
}

#endif
