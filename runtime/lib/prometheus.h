/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Labels in Prometheus's text format. Handler context; no shared data. */
#ifndef TW_LIB_PROMETHEUS_H
#define TW_LIB_PROMETHEUS_H

/* The length of the well-formed UTF-8 character at @at, or 0. */
static inline int tw_utf8_length(const unsigned char *at)
{
	int length = *at < 0x80 ? 1 :
		     *at < 0xc2 ? 0 :
		     *at < 0xe0 ? 2 :
		     *at < 0xf0 ? 3 :
		     *at < 0xf5 ? 4 :
				  0;
	/* These exclude overlong forms, surrogates, and what lies beyond Unicode. */
	int lowest = *at == 0xe0 ? 0xa0 : *at == 0xf0 ? 0x90 : 0x80;
	int highest = *at == 0xed ? 0x9f : *at == 0xf4 ? 0x8f : 0xbf;

	for (int i = 1; i < length; i++, lowest = 0x80, highest = 0xbf)
		if (at[i] < lowest || at[i] > highest)
			return 0;
	return length;
}

/*
 * Writes BEFORE NAME="VALUE" as a string. One bad label fails a whole scrape, so a long value is
 * cut between characters, and a byte that is not UTF-8 becomes the text \xNN.
 */
static inline void tw_prometheus_label(char *to, const char *before, const char *name,
				       const char *value)
{
	const unsigned char *at = (const unsigned char *)value;
	char *end = to + MAXSTRINGLEN - sizeof("\"");

	while (*before && to < end - 2)
		*to++ = *before++;
	while (*name && to < end - 2)
		*to++ = *name++;
	*to++ = '=';
	*to++ = '"';
	while (*at) {
		int length = tw_utf8_length(at);
		int escaped = *at == '\\' || *at == '"' || *at == '\n';

		if (end - to < (length ? length + escaped : 5))
			break;
		if (!length) {
			*to++ = '\\';
			*to++ = '\\';
			*to++ = 'x';
			*to++ = "0123456789abcdef"[*at >> 4];
			*to++ = "0123456789abcdef"[*at++ & 15];
		} else if (escaped) {
			*to++ = '\\';
		}
		for (; length; length--, at++)
			*to++ = (char)(*at == '\n' ? 'n' : *at);
	}
	*to++ = '"';
	*to = '\0';
}

#endif
