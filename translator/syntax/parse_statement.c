// SPDX-License-Identifier: GPL-2.0-or-later
/* Statements. A semicolon is an empty statement, and is never needed. */
#include "syntax/parser.h"

static struct node *parse_statement(struct parser *parser);

/* block: "{" {statement} "}" */
struct node *parse_block(struct parser *parser)
{
	struct node *block = node_new(parser->arena, NODE_BLOCK, expect(parser, "{"));

	while (!accept(parser, "}")) {
		if (peek(parser)->kind == TOKEN_END)
			parse_fail(parser, block->token, "this '{' has no closing '}'");
		if (!accept(parser, ";"))
			vec_push(parser->arena, &block->list, parse_statement(parser));
	}
	return block;
}

static struct node *parse_condition(struct parser *parser)
{
	struct node *condition;

	expect(parser, "(");
	condition = parse_expression(parser);
	expect(parser, ")");
	return condition;
}

/* if: "if" "(" expression ")" statement ["else" statement] */
static void parse_if(struct parser *parser, struct node *node)
{
	node->condition = parse_condition(parser);
	node->then = parse_statement(parser);
	if (accept(parser, "else"))
		node->otherwise = parse_statement(parser);
}

/* while: "while" "(" expression ")" statement */
static void parse_while(struct parser *parser, struct node *node)
{
	node->test = parse_condition(parser);
	node->body = parse_statement(parser);
}

static struct node *parse_evaluation(struct parser *parser)
{
	const struct token *first = peek(parser);

	return node_new(parser->arena, NODE_EVALUATE, first, .operand = parse_expression(parser));
}

/* for: "for" "(" [expression] ";" [expression] ";" [expression] ")" statement */
static void parse_for(struct parser *parser, struct node *node)
{
	expect(parser, "(");
	node->start = next_is(parser, ";") ? NULL : parse_evaluation(parser);
	expect(parser, ";");
	node->test = next_is(parser, ";") ? NULL : parse_expression(parser);
	expect(parser, ";");
	node->step = next_is(parser, ")") ? NULL : parse_evaluation(parser);
	expect(parser, ")");
	node->body = parse_statement(parser);
}

/* sort: ["+" | "-"] */
static bool parse_sort(struct parser *parser, struct node *loop, int column)
{
	if (!next_is(parser, "+") && !next_is(parser, "-"))
		return false;
	if (loop->flags)
		parse_fail(parser, peek(parser), "a foreach can sort by only one thing");
	loop->flags = token_is(take(parser), "+") ? SORT_ASCENDING : SORT_DESCENDING;
	loop->number = column;
	return true;
}

/* loop-keys: identifier sort | "[" identifier sort {"," identifier sort} "]" */
static void parse_loop_keys(struct parser *parser, struct node *loop)
{
	bool bracketed = accept(parser, "[");

	do {
		vec_push(parser->arena, &loop->list,
			 parse_variable(parser, "a variable for the key"));
		parse_sort(parser, loop, (int)loop->list.count - 1);
	} while (bracketed && accept(parser, ","));
	if (bracketed)
		expect(parser, "]");
}

/* loop-value: [identifier sort "="] */
static void parse_loop_value(struct parser *parser, struct node *loop)
{
	const struct token *const *at = parser->at;

	if (at[0]->kind != TOKEN_NAME ||
	    !token_is(at[token_is(at[1], "+") || token_is(at[1], "-") ? 2 : 1], "="))
		return;
	loop->value = parse_variable(parser, "a variable for the value");
	parse_sort(parser, loop, SORT_BY_VALUE);
	expect(parser, "=");
}

/*
 * foreach: "foreach" "(" loop-value loop-keys "in" (identifier ["[" keys] | histogram)
 *          [extractor] sort ["limit" expression] ")" statement
 */
static void parse_foreach(struct parser *parser, struct node *loop)
{
	expect(parser, "(");
	parse_loop_value(parser, loop);
	parse_loop_keys(parser, loop);
	expect(parser, "in");
	loop->array = parse_collection(parser);
	if (loop->array->kind == NODE_VARIABLE && accept(parser, "["))
		loop->array = node_new(parser->arena, NODE_INDEX, loop->array->token,
				       .left = loop->array, .list = parse_keys(parser));
	loop->op = parse_extractor_name(peek(parser));
	if (loop->op >= OP_PERCENTILE)
		parse_fail(parser, peek(parser), "a foreach cannot sort by a %s",
			   loop->op == OP_PERCENTILE ? "percentile" : "histogram");
	if (loop->op != OP_NONE)
		take(parser);
	if (!parse_sort(parser, loop, SORT_BY_VALUE) && loop->op != OP_NONE)
		parse_expected(parser, "'+' or '-'");
	if (accept(parser, "limit"))
		loop->limit = parse_expression(parser);
	expect(parser, ")");
	loop->body = parse_statement(parser);
}

/* try: "try" block "catch" ["(" identifier ")"] block */
static void parse_try(struct parser *parser, struct node *node)
{
	node->attempt = parse_block(parser);
	expect(parser, "catch");
	if (accept(parser, "(")) {
		node->message = parse_variable(parser, "a variable for the message");
		expect(parser, ")");
	}
	node->recovery = parse_block(parser);
}

/* delete: "delete" expression */
static void parse_delete(struct parser *parser, struct node *node)
{
	node->operand = parse_expression(parser);
}

/* return: "return" [expression] */
static void parse_return(struct parser *parser, struct node *node)
{
	bool on_later_line = token_origin(peek(parser))->line > token_origin(node->token)->line;

	if (!parser->in_function)
		parse_fail(parser, node->token,
			   "'return' is for functions; a probe leaves with 'next'");
	if (next_is(parser, ";") || next_is(parser, "}"))
		return;
	node->operand = parse_expression(parser);
	if (on_later_line && node->operand->kind == NODE_ASSIGN)
		diag_remark(
			parser->diag, node->token,
			"this returns the value of the assignment below; to return nothing, write 'return;'");
}

static const struct {
	const char *keyword;
	enum node_kind kind;
	void (*parse)(struct parser *parser, struct node *node);
	bool simple; /* it takes the semicolon after it */
} statements[] = {
	{ .keyword = "if", .kind = NODE_IF, .parse = parse_if, .simple = false },
	{ .keyword = "while", .kind = NODE_FOR, .parse = parse_while, .simple = false },
	{ .keyword = "for", .kind = NODE_FOR, .parse = parse_for, .simple = false },
	{ .keyword = "foreach", .kind = NODE_FOREACH, .parse = parse_foreach, .simple = false },
	{ .keyword = "try", .kind = NODE_TRY, .parse = parse_try, .simple = false },
	{ .keyword = "delete", .kind = NODE_DELETE, .parse = parse_delete, .simple = true },
	{ .keyword = "return", .kind = NODE_RETURN, .parse = parse_return, .simple = true },
	{ .keyword = "next", .kind = NODE_NEXT, .parse = NULL, .simple = true },
	{ .keyword = "break", .kind = NODE_BREAK, .parse = NULL, .simple = true },
	{ .keyword = "continue", .kind = NODE_CONTINUE, .parse = NULL, .simple = true },
};

static struct node *parse_bare_statement(struct parser *parser)
{
	struct node *node;

	if (next_is(parser, ";"))
		return node_new(parser->arena, NODE_BLOCK, take(parser));
	if (next_is(parser, "{"))
		return parse_block(parser);
	for (size_t i = 0; peek(parser)->kind == TOKEN_KEYWORD && i < ARRAY_SIZE(statements); i++) {
		if (!next_is(parser, statements[i].keyword))
			continue;
		node = node_new(parser->arena, statements[i].kind, take(parser));
		if (statements[i].parse)
			statements[i].parse(parser, node);
		if (statements[i].simple)
			accept(parser, ";");
		return node;
	}
	node = parse_evaluation(parser);
	accept(parser, ";");
	return node;
}

/* statement: ";" | block | if | while | for | foreach | try | delete | return | jump | expression */
static struct node *parse_statement(struct parser *parser)
{
	struct node *node;

	parse_deeper(parser);
	node = parse_bare_statement(parser);
	parser->depth--;
	return node;
}
