/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Script strings. Each is shorter than MAXSTRINGLEN and can be read in whole words up to its
 * NUL, so it is copied, hashed and compared a word at a time. Other C strings enter through
 * tw_string_set(). Targets are little-endian.
 */
#ifndef TW_SCRIPT_TEXT_H
#define TW_SCRIPT_TEXT_H

#include "context.h"

typedef unsigned long __attribute__((__may_alias__, __aligned__(1))) tw_word;

#define TW_LITERAL(text) (text "\0\0\0\0\0\0\0")

/* Nonzero if @word has a NUL byte; the lowest set bit is in the first. */
tw_inline unsigned long tw_word_ends(unsigned long word)
{
	return (word - 0x0101010101010101UL) & ~word & 0x8080808080808080UL;
}

/* @word with whatever follows its NUL cleared. */
tw_inline unsigned long tw_word_trim(unsigned long word, unsigned long ends)
{
	return word & (ends ^ (ends - 1));
}

tw_inline long tw_string_length(const char *text)
{
	const tw_word *word = (const tw_word *)text;

	while (!tw_word_ends(*word))
		word++;
	return (const char *)word - text + __builtin_ctzl(tw_word_ends(*word)) / 8;
}

/* Returns the end of the copy, after its NUL. The rest of the last word is cleared. */
static inline char *tw_string_copy(char *to, const char *from)
{
	for (;; to += 8, from += 8) {
		unsigned long word = *(const tw_word *)from, ends = tw_word_ends(word);

		if (ends) {
			*(tw_word *)to = tw_word_trim(word, ends);
			return to + __builtin_ctzl(ends) / 8 + 1;
		}
		*(tw_word *)to = word;
	}
}

static inline _Bool tw_string_equal(const char *a, const char *b)
{
	for (;; a += 8, b += 8) {
		unsigned long word = *(const tw_word *)a, ends = tw_word_ends(word);
		unsigned long difference = word ^ *(const tw_word *)b;

		if (ends)
			return !tw_word_trim(difference, ends);
		if (difference)
			return 0;
	}
}

/* The same, if tw_string_copy() made @copy: then only its last word has a NUL at the top. */
static inline _Bool tw_string_equals_copy(const char *text, const char *copy)
{
	unsigned long at = 0, word;

	for (; copy[at + 7]; at += 8)
		if (*(const tw_word *)(text + at) != *(const tw_word *)(copy + at))
			return 0;
	word = *(const tw_word *)(copy + at);
	return tw_word_trim(*(const tw_word *)(text + at), tw_word_ends(word)) == word;
}

/* Negative, zero or positive, by unsigned bytes. */
long tw_string_compare(const char *a, const char *b);

/* Before a search of @text for @part, which may compare all of it at each place. */
tw_inline _Bool tw_charge_search(struct tw_context *c, const char *text, const char *part)
{
	long length = tw_string_length(part), places = tw_string_length(text) - length + 1;

	return tw_charge(c, places > 0 ? places * (24 + length * (length > 16 ? 8 : 2)) : 0);
}

/* These take any C string, and cut the result to fit. @from may be @to. */
void tw_string_set(char *to, const char *from);
void tw_string_append(char *to, const char *from);

#endif
