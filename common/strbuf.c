// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/strbuf.h"

#include <stdio.h>
#include <stdlib.h>

/* A finished text this long keeps its memory, so that it is never held twice. */
#define UNCOPIED_LENGTH_MIN 65536

static void reserve(struct strbuf *buffer, size_t more)
{
	if (buffer->data && buffer->length + more < buffer->room)
		return;
	buffer->room = MAX(64, (buffer->length + more + 1) * 3 / 2);
	buffer->data = xrealloc(buffer->data, buffer->room);
}

void strbuf_add(struct strbuf *buffer, const void *data, size_t length)
{
	reserve(buffer, length);
	if (length)
		memcpy(buffer->data + buffer->length, data, length);
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
}

void strbuf_puts(struct strbuf *buffer, const char *text)
{
	strbuf_add(buffer, text, strlen(text));
}

void strbuf_putc(struct strbuf *buffer, int byte)
{
	char value = (char)byte;

	strbuf_add(buffer, &value, 1);
}

void strbuf_vprintf(struct strbuf *buffer, const char *format, va_list args)
{
	va_list again;
	size_t length;

	va_copy(again, args);
	reserve(buffer, 128);
	length = vsnprintf(buffer->data + buffer->length, buffer->room - buffer->length, format,
			   args);
	if (buffer->length + length >= buffer->room) {
		reserve(buffer, length);
		vsnprintf(buffer->data + buffer->length, length + 1, format, again);
	}
	va_end(again);
	buffer->length += length;
}

void strbuf_printf(struct strbuf *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strbuf_vprintf(buffer, format, args);
	va_end(args);
}

void strbuf_quote(struct strbuf *buffer, const char *text)
{
	strbuf_putc(buffer, '"');
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		bool trigraph = at[0] == '?' && at[1] == '?';

		if (*at == '"' || *at == '\\')
			strbuf_printf(buffer, "\\%c", *at);
		else if (*at == '\n')
			strbuf_puts(buffer, "\\n");
		else if (*at == '\t')
			strbuf_puts(buffer, "\\t");
		else if (*at < ' ' || *at > '~' || trigraph)
			strbuf_printf(buffer, "\\%03o", *at);
		else
			strbuf_putc(buffer, *at);
	}
	strbuf_putc(buffer, '"');
}

void strbuf_shell_quote(struct strbuf *buffer, const char *text)
{
	strbuf_putc(buffer, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			strbuf_puts(buffer, "'\\''");
		else
			strbuf_putc(buffer, *text);
	}
	strbuf_putc(buffer, '\'');
}

char *strbuf_finish(struct strbuf *buffer, struct arena *arena)
{
	char *text;

	if (buffer->length < UNCOPIED_LENGTH_MIN) {
		text = arena_strndup(arena, buffer->data, buffer->length);
		free(buffer->data);
	} else {
		text = arena_adopt(arena, buffer->data, buffer->length + 1);
		text[buffer->length] = '\0';
	}
	*buffer = (struct strbuf){};
	return text;
}

void strbuf_prepend(struct strbuf *buffer, const void *data, size_t size)
{
	strbuf_add(buffer, data, size);
	memmove(buffer->data + size, buffer->data, buffer->length - size);
	memcpy(buffer->data, data, size);
}

void strbuf_deinit(struct strbuf *buffer)
{
	free(buffer->data);
	*buffer = (struct strbuf){};
}

char *quoted(struct arena *arena, const char *text)
{
	struct strbuf buffer = {};

	strbuf_quote(&buffer, text);
	return strbuf_finish(&buffer, arena);
}

char *shell_quoted(struct arena *arena, const char *text)
{
	struct strbuf buffer = {};

	strbuf_shell_quote(&buffer, text);
	return strbuf_finish(&buffer, arena);
}

char *replace_all(struct arena *arena, const char *text, const char *from, const char *to)
{
	struct strbuf buffer = {};

	for (const char *hit; (hit = strstr(text, from)); text = hit + strlen(from)) {
		strbuf_add(&buffer, text, hit - text);
		strbuf_puts(&buffer, to);
	}
	strbuf_puts(&buffer, text);
	return strbuf_finish(&buffer, arena);
}
