// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/parser.h"

#include "common/strbuf.h"

void parse_fail(struct parser *parser, const struct token *token, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	diag_error(parser->diag, token, "%s",
		   token->kind == TOKEN_JUNK ? token->text :
					       arena_vprintf(parser->arena, format, args));
	va_end(args);
	longjmp(parser->recover, 1);
}

void parse_expected(struct parser *parser, const char *what)
{
	const struct token *token = peek(parser);
	const char *found = token->kind == TOKEN_END ?
				    token->text :
			    token->kind == TOKEN_STRING ?
				    "a string" :
			    token->kind == TOKEN_EMBEDDED ?
				    "embedded C" :
				    arena_printf(parser->arena, "%s'%s'",
						 token->kind == TOKEN_KEYWORD ? "the keyword " : "",
						 token->text);

	parse_fail(parser, token, "expected %s, not %s", what, found);
}

const struct token *expect(struct parser *parser, const char *text)
{
	if (!next_is(parser, text))
		parse_expected(parser, arena_printf(parser->arena, "'%s'", text));
	return take(parser);
}

const struct token *expect_identifier(struct parser *parser, const char *what)
{
	if (peek(parser)->kind != TOKEN_NAME || peek(parser)->text[0] == '@')
		parse_expected(parser, what);
	return take(parser);
}

void parse_deeper(struct parser *parser)
{
	if (++parser->depth > NESTING_MAX)
		parse_fail(parser, peek(parser),
			   "statements and expressions nest more than %d deep", NESTING_MAX);
}

void parse_needs_guru(struct parser *parser, const struct token *token, const char *what)
{
	if (!parser->conditions->guru && token_is_users(token) &&
	    token->source->kind != SOURCE_STANDARD)
		parse_fail(parser, token, "%s needs guru mode (-g)", what);
}

/* literal: string | ["-"] number */
struct node *parse_literal(struct parser *parser)
{
	const struct token *first = peek(parser);
	bool negative = accept(parser, "-");
	int64_t number;

	if (first->kind == TOKEN_STRING)
		return node_string(parser->arena, first, take(parser)->text);
	if (peek(parser)->kind != TOKEN_NUMBER)
		parse_expected(parser, negative ? "a number" : "a number or a string");
	if (!parse_number(peek(parser)->text, &number) ||
	    (negative && (uint64_t)number > (uint64_t)INT64_MIN))
		parse_fail(parser, peek(parser), "'%s%s' is not a number that fits in 64 bits",
			   negative ? "-" : "", peek(parser)->text);
	take(parser);
	return node_number(parser->arena, first, negative ? (int64_t) - (uint64_t)number : number);
}

static void add_pragmas(struct parser *parser, struct node *embedded, const char *start,
			unsigned flags)
{
	for (const char *at = embedded->text; (at = strstr(at, start));) {
		const char *name;

		at += strlen(start);
		name = arena_strndup(parser->arena, at, strcspn(at, " */\n"));
		vec_push(parser->arena, &embedded->list,
			 node_new(parser->arena, NODE_VARIABLE, embedded->token, .text = name,
				  .flags = flags));
	}
}

struct node *parse_embedded(struct parser *parser)
{
	const struct token *token = take(parser);
	struct node *node = node_new(parser->arena, NODE_EMBEDDED, token, .text = token->text);

	parse_needs_guru(parser, token, "embedded C");
	add_pragmas(parser, node, "/* pragma:read:", 0);
	add_pragmas(parser, node, "/* pragma:write:", PRAGMA_WRITES);
	return node;
}

struct node *parse_variable(struct parser *parser, const char *what)
{
	const struct token *name = expect_identifier(parser, what);

	return node_new(parser->arena, NODE_VARIABLE, name, .text = name->text);
}
