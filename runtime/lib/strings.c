// SPDX-License-Identifier: GPL-2.0-or-later
#include "strings.h"

#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "script/run_state.h"
#include "shared/escape.h"

#define TW_STEPS_PER_COMPARISON 6

void tw_substring(char *to, const char *text, long start, long length)
{
	long left = tw_string_length(text) - start;

	length = start < 0 ? 0 : max(min(length, left), 0L);
	if (length)
		memcpy(to, text + start, length);
	to[length] = '\0';
}

void tw_string_replace(char *to, const char *text, const char *old, const char *new)
{
	size_t old_length = strlen(old), new_length = strlen(new);
	char *end = to + MAXSTRINGLEN - 1;

	while (*text && to < end) {
		if (old_length && *text == *old && !strncmp(text, old, old_length)) {
			size_t length = min_t(size_t, new_length, end - to);

			memcpy(to, new, length);
			to += length;
			text += old_length;
		} else {
			*to++ = *text++;
		}
	}
	*to = '\0';
}

static long tw_digit_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return digit - '0';
	digit |= 0x20;
	return digit >= 'a' && digit <= 'z' ? digit - 'a' + 10 : LONG_MAX;
}

long tw_string_to_number(const char *text, long base)
{
	bool negative = *text == '-';
	unsigned long value = 0;

	text += negative;
	if ((base == 0 || base == 16) && text[0] == '0' && (text[1] | 0x20) == 'x') {
		text += 2;
		base = 16;
	} else if (!base) {
		base = *text == '0' ? 8 : 10;
	}
	for (; tw_digit_value(*text) < base; text++)
		value = value * base + tw_digit_value(*text);
	return (long)(negative ? -value : value);
}

/* Moves @text past one character, and returns the length of its escaped form. */
static long tw_escape_character(char *escape, const char **text)
{
	u32 code;
	int length = tw_decode_utf8((const u8 *)*text, LONG_MAX, &code);

	if (!length)
		return tw_escape_byte(escape, *(*text)++, '"');
	*text += length;
	return tw_escape_unicode(escape, code);
}

/* Returns the end of what it wrote, and leaves @text at what did not fit. */
static char *tw_escape_some(char *to, const char **text, long room)
{
	while (**text) {
		const char *next = *text;
		char escape[TW_ESCAPE_MAX];
		long length = tw_escape_character(escape, &next);

		if (length > room)
			break;
		memcpy(to, escape, length);
		to += length;
		room -= length;
		*text = next;
	}
	return to;
}

void tw_string_escape(char *to, const char *text, long limit, bool quoted)
{
	const char *rest = text;
	char *end;

	if (limit <= 0 || limit >= MAXSTRINGLEN)
		limit = MAXSTRINGLEN - 1;
	if (!quoted || MAXSTRINGLEN <= 5) {
		*tw_escape_some(to, &rest, limit) = '\0';
		return;
	}
	limit = max(limit, 5L);
	*to++ = '"';
	end = tw_escape_some(to, &rest, limit - 2);
	if (*rest)
		memcpy(tw_escape_some(to, &text, limit - 5), "\"...", 5);
	else
		memcpy(end, "\"", 2);
}

void tw_tokenize(struct tw_context *c, char *to, const char *input, const char *delimiters)
{
	struct tw_run_state *state = tw_run_state(c);
	const char *start;
	size_t length, passed;

	if (*input) {
		tw_string_copy(tw_run_state_tokens(c), input);
		state->next_token = tw_run_state_tokens(c);
	}
	start = state->next_token ?: "";
	length = strspn(start, delimiters);
	passed = length + strcspn(start + length, delimiters);
	tw_charge(c, passed * (tw_string_length(delimiters) + 2) * TW_STEPS_PER_COMPARISON);
	start += length;
	length = passed - length;
	memcpy(to, start, length);
	to[length] = '\0';
	state->next_token = start + length + !!start[length];
}
