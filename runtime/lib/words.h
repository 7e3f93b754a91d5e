/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for numbers, from a list of words with one space between them. "-" is a gap. Any context. */
#ifndef TW_LIB_WORDS_H
#define TW_LIB_WORDS_H

#include "script/text.h"

static inline long tw_word_length(const char *word)
{
	long length = 0;

	while (word[length] && word[length] != ' ')
		length++;
	return length;
}

static inline const char *tw_next_word(const char *word)
{
	word += tw_word_length(word);
	return *word ? word + 1 : word;
}

/* Appends @prefix and word number @index to a string buffer. Returns whether there is such a word. */
static inline _Bool tw_append_word(char *to, const char *prefix, const char *words, long index)
{
	long at, length;

	for (; index > 0 && *words; index--)
		words = tw_next_word(words);
	if (index || !*words || *words == '-')
		return 0;
	tw_string_append(to, prefix);
	at = tw_string_length(to);
	for (length = tw_word_length(words); length && at < MAXSTRINGLEN - 1; length--)
		to[at++] = *words++;
	to[at] = '\0';
	return 1;
}

static inline void tw_name_number(char *to, const char *prefix, const char *words, long index,
				  const char *otherwise)
{
	to[0] = '\0';
	if (!tw_append_word(to, prefix, words, index))
		tw_string_set(to, otherwise);
}

/* The names of the bits that are set, joined by "|". Bits with no name are left out. */
static inline void tw_name_bits(char *to, const char *prefix, const char *words, unsigned long bits)
{
	to[0] = '\0';
	for (; bits && *words; bits >>= 1, words = tw_next_word(words)) {
		if (!(bits & 1) || *words == '-')
			continue;
		if (to[0])
			tw_string_append(to, "|");
		tw_append_word(to, prefix, words, 0);
	}
}

/* -1 if @name is not in the list. */
static inline long tw_number_name(const char *words, const char *name)
{
	for (long index = 0; *words; index++, words = tw_next_word(words))
		if (*words != '-' && tw_word_length(words) == tw_string_length(name) &&
		    !__builtin_memcmp(words, name, tw_word_length(words)))
			return index;
	return -1;
}

#endif
