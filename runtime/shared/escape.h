/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Characters as a C literal has them. Any context, and staprun. */
#ifndef TW_SHARED_ESCAPE_H
#define TW_SHARED_ESCAPE_H

#define TW_ESCAPE_MAX 10

/* Each writes at most TW_ESCAPE_MAX bytes, with no terminator, and returns how many. */
static inline long tw_escape_byte(char *to, unsigned char byte, char quote)
{
	to[0] = '\\';
	if (byte == '\\' || byte == (unsigned char)quote) {
		to[1] = (char)byte;
		return 2;
	}
	if (byte >= ' ' && byte <= '~') {
		to[0] = (char)byte;
		return 1;
	}
	if (byte >= '\a' && byte <= '\r') {
		to[1] = "abtnvfr"[byte - '\a'];
		return 2;
	}
	for (int i = 0; i < 3; i++)
		to[1 + i] = (char)('0' + (byte >> 3 * (2 - i) & 7));
	return 4;
}

/* The length of the well-formed multibyte character in the @size bytes at @text, or 0. */
static inline int tw_decode_utf8(const unsigned char *text, long size, unsigned int *code)
{
	static const unsigned int least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	int length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;

	if (*text < 0xc0 || *text >= 0xf8 || length > size)
		return 0;
	*code = *text & (0x7f >> length);
	for (int i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	return *code >= least[length] && *code <= 0x10ffff ? length : 0;
}

static inline long tw_escape_unicode(char *to, unsigned int code)
{
	int digits = code < 0x10000 ? 4 : 8;

	to[0] = '\\';
	to[1] = digits == 4 ? 'u' : 'U';
	for (int i = 0; i < digits; i++)
		to[2 + i] = "0123456789ABCDEF"[code >> 4 * (digits - 1 - i) & 15];
	return 2 + digits;
}

#endif
