// SPDX-License-Identifier: GPL-2.0-or-later
/* Operators, by precedence. */
#include <stdlib.h>

#include "syntax/parser.h"

enum { LEVEL_LOWEST = 1, LEVEL_IN = 6 };

static const unsigned char levels[OP_END_] = {
	[OP_OR] = 1,
	[OP_AND] = 2,
	[OP_BIT_OR] = 3,
	[OP_BIT_XOR] = 4,
	[OP_BIT_AND] = 5,
	[OP_EQUAL... OP_NOT_MATCH] = 7,
	[OP_SHIFT_LEFT... OP_SHIFT_RIGHT_UNSIGNED] = 8,
	[OP_CONCAT] = 9,
	[OP_ADD... OP_SUBTRACT] = 10,
	[OP_MULTIPLY... OP_REMAINDER] = 11,
};

/* The operator that @token spells, when followed by @suffix. */
static enum op spelt_op(const struct token *token, const char *suffix)
{
	for (enum op op = OP_OR; token->kind == TOKEN_OPERATOR && op <= OP_AGGREGATE; op++) {
		const char *text = op_text(op);

		if (text[0] == token->text[0] && starts_with(token->text, text) &&
		    streq(token->text + strlen(text), suffix))
			return op;
	}
	return OP_NONE;
}

static struct node *assignment(struct parser *parser, const struct token *at, enum op op,
			       struct node *target, struct node *value)
{
	return node_new(parser->arena, NODE_ASSIGN, at, .op = op, .left = target, .right = value);
}

static struct node *increment(struct parser *parser, const struct token *at, struct node *target,
			      unsigned flags)
{
	struct node *node = assignment(parser, at, token_is(at, "++") ? OP_ADD : OP_SUBTRACT,
				       target, node_number(parser->arena, at, 1));

	node->flags = flags;
	return node;
}

/* unary: ("+" | "-" | "!" | "~") unary | ("&" | "++" | "--") postfix | postfix ["++" | "--"] */
static struct node *parse_unary(struct parser *parser)
{
	const struct token *token = peek(parser);
	enum op op = spelt_op(token, "");
	struct node *node;

	if (op == OP_SUBTRACT && parser->at[1]->kind == TOKEN_NUMBER &&
	    parser->at[1]->text[0] != '0' &&
	    strtoull(parser->at[1]->text, NULL, 10) <= (uint64_t)INT64_MIN)
		return parse_literal(parser);
	if (op == OP_ADD || op == OP_SUBTRACT || op == OP_NOT || op == OP_COMPLEMENT) {
		take(parser);
		parse_deeper(parser);
		return node_new(parser->arena, NODE_UNARY, token, .op = op,
				.operand = parse_unary(parser));
	}
	if (accept(parser, "&"))
		return node_new(parser->arena, NODE_ADDRESS, token,
				.operand = parse_postfix(parser));
	if (accept(parser, "++") || accept(parser, "--"))
		return increment(parser, token, parse_postfix(parser), 0);
	node = parse_postfix(parser);
	if (next_is(parser, "++") || next_is(parser, "--"))
		return increment(parser, take(parser), node, ASSIGN_POSTFIX);
	return node;
}

/* membership: ("[" keys | binary) "in" identifier */
static struct node *parse_membership(struct parser *parser, struct node_list keys)
{
	struct node *node = node_new(parser->arena, NODE_IN, expect(parser, "in"), .list = keys);

	node->left = parse_collection(parser);
	return node;
}

/* binary: (unary | membership) {operator binary}, with operators of at least @level */
static struct node *parse_binary(struct parser *parser, unsigned level)
{
	unsigned depth = parser->depth;
	struct node *left = level <= LEVEL_IN && accept(parser, "[") ?
				    parse_membership(parser, parse_keys(parser)) :
				    parse_unary(parser);

	for (;;) {
		enum op op = spelt_op(peek(parser), "");
		/* Only looser operators can follow a membership test or a match that has no parentheses. */
		bool is_bare = !token_is(parser->at[-1], ")");
		bool follows_in = is_bare && left->kind == NODE_IN;
		bool follows_match = is_bare && op_is_match(left->op);

		if (level <= LEVEL_IN && !follows_in && next_is(parser, "in")) {
			parse_deeper(parser);
			left = parse_membership(parser, nodes(parser->arena, left));
			continue;
		}
		if (levels[op] < level || ((follows_in || follows_match) && levels[op] > LEVEL_IN))
			break;
		parse_deeper(parser);
		left = node_new(parser->arena, NODE_BINARY, take(parser), .op = op, .left = left);
		left->right = parse_binary(parser, levels[op] + 1);
		if (op_is_match(op) &&
		    (left->right->kind != NODE_STRING || token_is(parser->at[-1], ")")))
			parse_fail(parser, left->right->token,
				   "a regular expression must be a string literal");
	}
	parser->depth = depth;
	return left;
}

/* ternary: binary ["?" expression ":" ternary]. Before version 4.0 it ended with an expression. */
static struct node *parse_ternary(struct parser *parser)
{
	struct node *node;

	parse_deeper(parser);
	node = parse_binary(parser, LEVEL_LOWEST);
	if (next_is(parser, "?")) {
		node = node_new(parser->arena, NODE_TERNARY, take(parser), .condition = node);
		node->then = parse_expression(parser);
		expect(parser, ":");
		node->otherwise = language_is_before(parser->conditions, "4.0") ?
					  parse_expression(parser) :
					  parse_ternary(parser);
	}
	parser->depth--;
	return node;
}

/* expression: ternary [assignment-operator expression] */
struct node *parse_expression(struct parser *parser)
{
	struct node *node = parse_ternary(parser);
	enum op op = next_is(parser, "<<<") ? OP_AGGREGATE : spelt_op(peek(parser), "=");

	if (op == OP_NONE && !next_is(parser, "="))
		return node;
	parse_deeper(parser);
	node = assignment(parser, take(parser), op, node, NULL);
	node->right = parse_expression(parser);
	parser->depth--;
	return node;
}
