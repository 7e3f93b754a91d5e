/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parser's files share. An error unwinds to the declaration that it is in. */
#ifndef TW_SYNTAX_PARSER_H
#define TW_SYNTAX_PARSER_H

#include <setjmp.h>

#include "syntax/parse.h"

struct parser {
	struct arena *arena;
	struct diagnostics *diag;
	const struct token *const *at; /* never passes the TOKEN_END */
	struct unit *unit;
	struct table globals; /* the names so far, and their tokens */
	const struct conditions *conditions;

	unsigned depth;
	const struct token *printed_first; /* where a whole histogram may stand */
	bool in_function;
	jmp_buf recover;
};

static inline const struct token *peek(const struct parser *parser)
{
	return *parser->at;
}

static inline const struct token *take(struct parser *parser)
{
	return peek(parser)->kind == TOKEN_END ? *parser->at : *parser->at++;
}

static inline bool next_is(const struct parser *parser, const char *text)
{
	return token_is(peek(parser), text);
}

static inline bool accept(struct parser *parser, const char *text)
{
	return next_is(parser, text) && take(parser);
}

_Noreturn void parse_fail(struct parser *parser, const struct token *token, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* "expected @what, not ..." about the next token. */
_Noreturn void parse_expected(struct parser *parser, const char *what);
const struct token *expect(struct parser *parser, const char *text);
const struct token *expect_identifier(struct parser *parser, const char *what);

/* Counts one level of nesting; the caller puts parser->depth back. */
void parse_deeper(struct parser *parser);

/* Fails unless C may be written at @token. A macro's C belongs to the file that uses the macro. */
void parse_needs_guru(struct parser *parser, const struct token *token, const char *what);

struct node *parse_literal(struct parser *parser);
struct node *parse_embedded(struct parser *parser);
struct node *parse_variable(struct parser *parser, const char *what);
struct node *parse_histogram(struct parser *parser);
struct node *parse_collection(struct parser *parser);
struct node_list parse_keys(struct parser *parser);
enum op parse_extractor_name(const struct token *token);
struct node *parse_postfix(struct parser *parser);
struct node *parse_expression(struct parser *parser);
struct node *parse_block(struct parser *parser);
struct point_list parse_probe_points(struct parser *parser);

#endif
