/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What comes between a script's tokens, apart from its comments. */
#ifndef TW_SYNTAX_LAYOUT_PLAN_H
#define TW_SYNTAX_LAYOUT_PLAN_H

#include "syntax/source.h"

#define LAYOUT_COLUMNS 100
#define LAYOUT_TAB 8

/* A token, and what goes before it. */
struct piece {
	const struct token *token;
	unsigned indent; /* of its statement, in tabs */
	unsigned
		cohesion; /* a long line breaks before it if this is lower than for what follows; 0: never */
	bool space, newline, blank_line;
	bool has_comment;
	bool ends_operand;
};

/* One for each token. NULL if they nest too deeply. */
struct piece *layout_plan(struct arena *arena, const struct token_list *tokens);

/* In columns, up to the end of its first line. */
unsigned text_width(const char *text, size_t length);

static inline const char *piece_text(const struct piece *piece)
{
	return piece->token->source->text + piece->token->offset;
}

static inline unsigned piece_width(const struct piece *piece)
{
	return piece->space + text_width(piece_text(piece), piece->token->length);
}

#endif
