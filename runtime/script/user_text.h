/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Quoting and decoding text in user memory. Inside a handler. */
#ifndef TW_SCRIPT_USER_TEXT_H
#define TW_SCRIPT_USER_TEXT_H

#include "memory.h"
#include "shared/escape.h"

/* Writes how a character looks between quotes, and returns the length of that. */
static inline long tw_user_escape(char *to, unsigned int code, _Bool is_unicode)
{
	if (is_unicode && code >= 0x80)
		return tw_escape_unicode(to, code);
	if (code)
		return tw_escape_byte(to, code, '"');
	to[0] = '\\';
	to[1] = '0';
	return 2;
}

/* Quoted text on its way into a string buffer. */
struct tw_quoting {
	char *text;
	long length, limit;
	long cut; /* the longest length so far that leaves room for a quote and three dots */
	_Bool is_unicode; /* it is given characters, not bytes */
};

/* Returns false once the text is full. */
static inline _Bool tw_quoting_add(struct tw_quoting *quoting, unsigned int code)
{
	char escaped[TW_ESCAPE_MAX];
	long length = tw_user_escape(escaped, code, quoting->is_unicode);

	if (quoting->length + length + 1 > quoting->limit)
		return 0;
	for (long i = 0; i < length; i++)
		quoting->text[quoting->length++] = escaped[i];
	if (quoting->length + 4 <= quoting->limit)
		quoting->cut = quoting->length;
	return 1;
}

static inline struct tw_quoting tw_quoting_start(char *to, long limit)
{
	to[0] = '"';
	return (struct tw_quoting){ to, 1,
				    limit > 0 && limit < MAXSTRINGLEN ? limit : MAXSTRINGLEN - 1,
				    1 };
}

static inline void tw_quoting_finish(struct tw_quoting *quoting, _Bool whole)
{
	long at = whole ? quoting->length : quoting->cut;

	for (const char *end = whole ? "\"" : "\"..."; *end && at < MAXSTRINGLEN - 1; end++)
		quoting->text[at++] = *end;
	quoting->text[at] = '\0';
}

/* A buffer has exactly @count bytes; a string also ends at a NUL. Returns false on a fault. */
static inline _Bool tw_user_quote(char *to, long address, long count, long limit, _Bool is_buffer)
{
	struct tw_quoting quoting = tw_quoting_start(to, limit);
	unsigned char piece[32];
	_Bool whole = 1;

	for (long i = 0; i < count && whole; i++) {
		long at = (address + i) & (sizeof(piece) - 1);

		/* An aligned piece stays inside its page. */
		if ((!i || !at) && !tw_copy_user(piece, address + i - at, sizeof(piece)))
			return 0;
		if (!piece[at] && !is_buffer)
			break;
		whole = tw_quoting_add(&quoting, piece[at]);
	}
	tw_quoting_finish(&quoting, whole);
	return address != 0;
}

/* The next character of a string with units of 2 or 4 bytes; 0 at its end, or after an error. */
static inline unsigned int tw_user_wide_next(struct tw_context *c, long *address, long unit)
{
	unsigned int code = tw_read_user(c, *address, unit);

	*address += unit;
	if (unit == 2 && (code & 0xfc00) == 0xd800) {
		unsigned int low = tw_read_user(c, *address, unit);

		*address += unit;
		if ((low & 0xfc00) == 0xdc00)
			code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
	}
	if (code > 0x10ffff || (code & ~0x7ffU) == 0xd800)
		tw_error(c, "invalid UTF-%ld character 0x%x", 8 * unit, code);
	return c->last_error ? 0 : code;
}

static inline void tw_user_wide_string(struct tw_context *c, char *to, long address, long unit,
				       _Bool quote)
{
	struct tw_quoting quoting = tw_quoting_start(to, 0);
	unsigned int code;
	long length = 0;

	quoting.is_unicode = 1;
	while ((code = tw_user_wide_next(c, &address, unit))) {
		long more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

		if (quote ? !tw_quoting_add(&quoting, code) : length + more + 1 >= MAXSTRINGLEN)
			break;
		if (quote)
			continue;
		to[length++] = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
		while (more--)
			to[length++] = (char)(0x80 | (code >> 6 * more & 0x3f));
	}
	if (quote)
		tw_quoting_finish(&quoting, !code);
	else
		to[length] = '\0';
}

#endif
