// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/command_line.h"

#include <wordexp.h>

#define SHELL_SYNTAX "|&;<>(){}`$\n"

struct strings command_words(struct arena *arena, const char *text)
{
	struct strings words = {};
	wordexp_t expanded;

	if (wordexp(text, &expanded, WRDE_NOCMD))
		return words;
	for (size_t i = 0; i < expanded.we_wordc; i++)
		vec_push(arena, &words, arena_strdup(arena, expanded.we_wordv[i]));
	wordfree(&expanded);
	return words;
}

static bool is_assignment(struct arena *arena, const char *word)
{
	return strchr(word, '=') && is_identifier(arena_strndup(arena, word, strcspn(word, "=")));
}

const char *command_program(struct arena *arena, const char *text)
{
	if (!text)
		return NULL;
	/* The longest start that has no operator outside quotes. */
	for (size_t length = strlen(text); length; length--) {
		struct strings words;

		if (text[length] && !strchr(SHELL_SYNTAX, text[length]))
			continue;
		words = command_words(arena, arena_strndup(arena, text, length));
		vec_for_each(word, &words)
			if (!is_assignment(arena, word))
				return word;
	}
	return NULL;
}
