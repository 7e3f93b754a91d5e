/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cuts text into tokens, and pastes the script's arguments in for $1, @1, $# and @#. */
#ifndef TW_SYNTAX_LEXER_H
#define TW_SYNTAX_LEXER_H

#include "syntax/source.h"

/* The list ends with a TOKEN_END. Nothing is reported: what is wrong becomes a TOKEN_JUNK. */
struct token_list lex(struct arena *arena, const struct source *source,
		      const struct strings *arguments);

static inline struct token_list lex_as_written(struct arena *arena, const struct source *source)
{
	return lex(arena, source, NULL);
}

/* As many as the script uses, for reading one that is not about to run. */
struct strings placeholder_arguments(struct arena *arena, const struct token_list *written);

/* Ends with NULL. */
extern const char *const lex_keywords[];

#endif
