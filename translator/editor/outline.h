/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each word of a script is, from the words around it. It holds for a script that does not parse. */
#ifndef TW_EDITOR_OUTLINE_H
#define TW_EDITOR_OUTLINE_H

#include "syntax/source.h"

enum role {
	WORD_OTHER,
	WORD_VARIABLE,
	WORD_FUNCTION,
	WORD_MACRO, /* or an @operator */
	WORD_CONTEXT, /* $name */
	WORD_MEMBER,
	WORD_POINT, /* any token of a probe point */
};

struct word {
	const struct token *token;
	enum role role;
	bool declares; /* a function, a global, a parameter or a macro */
	const struct word *head; /* the first of its declaration */
	const struct word
		*opener; /* the bracket that it is in; or of a closing one, that it closes */
};

/* The last is the TOKEN_END. */
struct outline VEC_OF(struct word);

struct outline outline_of(struct arena *arena, const struct token_list *tokens);

/* The last that starts before @offset, or NULL. */
const struct word *word_before(const struct outline *outline, size_t offset);

/* The one that @offset is in, or failing that the name that ends there; or NULL. */
const struct word *word_at(const struct outline *outline, size_t offset);

/* The first word of the probe point that @word is in. */
const struct word *point_start(const struct word *word);

/* Whether the two name the same variable, function or macro. */
bool words_are_one_symbol(const struct word *a, const struct word *b, bool is_global);

/* What declares it in the script; or NULL. */
const struct word *word_declaration(const struct outline *outline, const struct word *word);

static inline size_t word_end(const struct word *word)
{
	return word->token->offset + word->token->length;
}

/* Without a macro's @. */
static inline const char *word_name(const struct word *word)
{
	return word->token->text + (word->token->text[0] == '@');
}

static inline bool word_is_in(const struct word *word, const char *declaration)
{
	return streq(word->head[token_is(word->head->token, "private") &&
				token_is(word->head[1].token, "function")]
			     .token->text,
		     declaration);
}

#endif
