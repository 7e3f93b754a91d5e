/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A growable byte buffer, always NUL-terminated. A zeroed one is empty. */
#ifndef TW_COMMON_STRBUF_H
#define TW_COMMON_STRBUF_H

#include "common/arena.h"

struct strbuf {
	char *data;
	size_t length;
	size_t room;
};

#define STRBUF(name) struct strbuf name CLEANUP(strbuf_deinit) = {}

void strbuf_add(struct strbuf *buffer, const void *data, size_t length);
void strbuf_puts(struct strbuf *buffer, const char *text);
void strbuf_putc(struct strbuf *buffer, int byte);
void strbuf_printf(struct strbuf *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void strbuf_vprintf(struct strbuf *buffer, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Adds @text in double quotes, escaped so that both C and the script language read it back. */
void strbuf_quote(struct strbuf *buffer, const char *text);

/* Adds @text as one word of a shell command. */
void strbuf_shell_quote(struct strbuf *buffer, const char *text);

/* Moves the contents into @arena and empties the buffer. */
char *strbuf_finish(struct strbuf *buffer, struct arena *arena);

void strbuf_prepend(struct strbuf *buffer, const void *data, size_t size);
void strbuf_deinit(struct strbuf *buffer);

static inline const char *strbuf_text(const struct strbuf *buffer)
{
	return buffer->data ?: "";
}

char *quoted(struct arena *arena, const char *text);
char *shell_quoted(struct arena *arena, const char *text);
char *replace_all(struct arena *arena, const char *text, const char *from, const char *to);

#endif
