// SPDX-License-Identifier: GPL-2.0-or-later
/* Values, calls, and what can follow them. */
#include "runtime/shared/format.h"
#include "syntax/parser.h"

#define PRINT_ARGUMENTS_MAX 128
#define USUAL_ROWS_PER_POWER 4

static const struct {
	const char *name;
	unsigned flags;
} print_functions[] = {
	{ "print", 0 },
	{ "println", PRINT_NEWLINE },
	{ "printd", PRINT_DELIMITED },
	{ "printdln", PRINT_DELIMITED | PRINT_NEWLINE },
	{ "printf", PRINT_FORMATTED },
};

/* keys: key {"," key} "]"      key: "*" | expression */
struct node_list parse_keys(struct parser *parser)
{
	struct node_list keys = {};

	do {
		vec_push(parser->arena, &keys,
			 next_is(parser, "*") ?
				 node_new(parser->arena, NODE_WILDCARD, take(parser)) :
				 parse_expression(parser));
	} while (accept(parser, ","));
	expect(parser, "]");
	return keys;
}

/* arguments: "(" [expression {"," expression}] ")" */
static struct node_list parse_arguments(struct parser *parser)
{
	struct node_list arguments = {};

	expect(parser, "(");
	if (accept(parser, ")"))
		return arguments;
	do
		vec_push(parser->arena, &arguments, parse_expression(parser));
	while (accept(parser, ","));
	if (!accept(parser, ")"))
		parse_expected(parser, "',' or ')'");
	return arguments;
}

static void check_format(struct parser *parser, const struct node *print,
			 const struct token *format)
{
	char types[TW_FORMAT_ARGS_MAX];

	if (tw_format_signature(print->text, types) == -1)
		parse_fail(parser, format,
			   "this format has an unknown or unfinished %% conversion");
}

/* print: ["s"] ("print" | "println" | "printd" | "printdln" | "printf") arguments */
static struct node *parse_print(struct parser *parser, const struct token *name, unsigned flags)
{
	struct node *print = node_new(parser->arena, NODE_PRINT, name, .flags = flags, .text = "");
	const struct token *const *open = parser->at;
	const struct node *first;

	if (next_is(parser, "(") && !(flags & (PRINT_FORMATTED | PRINT_DELIMITED)))
		parser->printed_first = open[1];
	print->list = parse_arguments(parser);
	first = print->list.count ? print->list.items[0] : NULL;
	if (print->list.count > PRINT_ARGUMENTS_MAX)
		parse_fail(parser, name, "%s takes at most %d arguments", name->text,
			   PRINT_ARGUMENTS_MAX);
	if (!(flags & (PRINT_FORMATTED | PRINT_DELIMITED))) {
		if (!first && !(flags & PRINT_NEWLINE))
			parse_fail(parser, name, "%s needs something to print", name->text);
		return print;
	}
	if (!first || first->kind != NODE_STRING || first->token != open[1])
		parse_fail(parser, first ? first->token : name,
			   "the first argument of %s must be a string literal", name->text);
	print->text = first->text;
	print->list = (struct node_list){ print->list.items + 1, print->list.count - 1 };
	if (flags & PRINT_FORMATTED)
		check_format(parser, print, first->token);
	else if (print->list.count < 2)
		parse_fail(parser, name, "%s needs a delimiter and at least two values",
			   name->text);
	return print;
}

static struct node *parse_parameter(struct parser *parser)
{
	struct node *number;

	expect(parser, ",");
	number = parse_literal(parser);
	if (number->kind != NODE_NUMBER)
		parse_fail(parser, number->token, "expected a number, not a string");
	return number;
}

/*
 * histogram: "@hist_log" "(" expression ")" | "@hist_log_linear" "(" expression ["," number] ")"
 *          | "@hist_linear" "(" expression "," low "," high "," step ")"
 */
struct node *parse_histogram(struct parser *parser)
{
	enum op op = parse_extractor_name(peek(parser));
	struct node *node = node_new(parser->arena, NODE_HISTOGRAM, take(parser), .op = op);

	expect(parser, "(");
	node->operand = parse_expression(parser);
	for (int i = 0; op == OP_HIST_LINEAR && i < 3; i++)
		vec_push(parser->arena, &node->list, parse_parameter(parser));
	if (op == OP_HIST_LOG_LINEAR)
		vec_push(parser->arena, &node->list,
			 next_is(parser, ",") ?
				 parse_parameter(parser) :
				 node_number(parser->arena, node->token, USUAL_ROWS_PER_POWER));
	expect(parser, ")");
	return node;
}

/* collection: identifier | histogram */
struct node *parse_collection(struct parser *parser)
{
	return parse_extractor_name(peek(parser)) >= OP_HIST_LOG ?
		       parse_histogram(parser) :
		       parse_variable(parser, "an array's name");
}

enum op parse_extractor_name(const struct token *token)
{
	for (enum op op = OP_COUNT; token->kind == TOKEN_NAME && op <= OP_HIST_LINEAR; op++)
		if (streq(token->text, op_text(op)))
			return op;
	return OP_NONE;
}

/*
 * extraction: extractor "(" expression ")" | "@variance" "(" expression "," number ")"
 *           | "@percentile" "(" expression "," expression ["," expression] ")"
 */
static struct node *parse_extraction(struct parser *parser, enum op op)
{
	struct node *node = node_new(parser->arena, NODE_EXTRACT, take(parser), .op = op);

	expect(parser, "(");
	node->operand = parse_expression(parser);
	/* The number asks for more precision, and the result is exact without it. */
	if (op == OP_VARIANCE && next_is(parser, ","))
		node->number = parse_parameter(parser)->number;
	if (op == OP_PERCENTILE) {
		expect(parser, ",");
		vec_push(parser->arena, &node->list, parse_expression(parser));
		vec_push(parser->arena, &node->list,
			 accept(parser, ",") ? parse_expression(parser) :
					       node_number(parser->arena, node->token, 100));
	}
	expect(parser, ")");
	return node;
}

/* constant: "@const" "(" string ")" */
static struct node *parse_constant(struct parser *parser, const struct token *name)
{
	struct node_list arguments = parse_arguments(parser);

	parse_needs_guru(parser, name, "@const");
	if (arguments.count != 1 || arguments.items[0]->kind != NODE_STRING)
		parse_fail(parser, name, "@const takes one string literal");
	return node_new(
		parser->arena, NODE_EMBEDDED, name,
		.text = arena_printf(parser->arena, "/* pure */ %s", arguments.items[0]->text));
}

/* probewrite: "@probewrite" "(" (identifier | "$" identifier) ")" */
static struct node *parse_probewrite(struct parser *parser, const struct token *name)
{
	struct node_list arguments = parse_arguments(parser);

	if (arguments.count != 1 ||
	    (arguments.items[0]->kind != NODE_VARIABLE && arguments.items[0]->kind != NODE_CONTEXT))
		parse_fail(parser, name, "@probewrite takes one variable");
	return node_new(parser->arena, NODE_OPERATOR, name, .text = name->text, .list = arguments);
}

/* member-arguments: "(" {expression ","} (keyword | expression) ")", since a member may be `next` */
static struct node_list parse_member_arguments(struct parser *parser)
{
	struct node_list arguments = {};

	expect(parser, "(");
	do {
		const struct token *first = peek(parser);

		vec_push(parser->arena, &arguments,
			 first->kind == TOKEN_KEYWORD ?
				 node_string(parser->arena, take(parser), first->text) :
				 parse_expression(parser));
	} while (accept(parser, ","));
	expect(parser, ")");
	return arguments;
}

/* at-form: extraction | histogram | constant | "@" identifier arguments */
static struct node *parse_at_form(struct parser *parser)
{
	enum op op = parse_extractor_name(peek(parser));
	const struct token *name;

	if (op != OP_NONE)
		return op >= OP_HIST_LOG ? parse_histogram(parser) : parse_extraction(parser, op);
	name = take(parser);
	if (!next_is(parser, "("))
		parse_fail(parser, name, "%s is not a macro or an operator", name->text);
	if (streq(name->text, "@const"))
		return parse_constant(parser, name);
	if (streq(name->text, "@probewrite"))
		return parse_probewrite(parser, name);
	return node_new(parser->arena, NODE_OPERATOR, name, .text = name->text,
			.list = ends_with(name->text, "offsetof") ||
						ends_with(name->text, "container_of") ?
					parse_member_arguments(parser) :
					parse_arguments(parser));
}

/* Splits the dollars that ask for pretty-printing from the end of a name. */
static struct node *with_dollars(struct parser *parser, struct node *node)
{
	size_t length = strlen(node->text), bare = length;

	while (bare && node->text[bare - 1] == '$')
		bare--;
	if (!bare || bare == length)
		return node;
	node->text = arena_strndup(parser->arena, node->text, bare);
	return node_new(parser->arena, NODE_PRETTY, node->token, .operand = node,
			.number = (int64_t)(length - bare));
}

/* named: "$" identifier | print | identifier arguments | identifier */
static struct node *parse_named(struct parser *parser)
{
	const struct token *name = take(parser);
	unsigned to_string = name->text[0] == 's' ? PRINT_TO_STRING : 0;

	if (name->text[0] == '$')
		return with_dollars(parser, node_new(parser->arena, NODE_CONTEXT, name,
						     .text = name->text + 1));
	for (size_t i = 0; i < ARRAY_SIZE(print_functions); i++)
		if (streq(name->text + !!to_string, print_functions[i].name))
			return parse_print(parser, name, print_functions[i].flags | to_string);
	if (streq(name->text, "print_char"))
		return node_new(parser->arena, NODE_PRINT, name, .flags = PRINT_FORMATTED,
				.text = "%c", .list = parse_arguments(parser));
	if (!next_is(parser, "("))
		return node_new(parser->arena, NODE_VARIABLE, name, .text = name->text);
	return node_new(parser->arena, NODE_CALL, name, .text = name->text,
			.list = parse_arguments(parser));
}

/* primary: literal | embedded | "(" expression ")" | at-form | named */
static struct node *parse_primary(struct parser *parser)
{
	const struct token *token = peek(parser);
	struct node *inner;

	if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING)
		return parse_literal(parser);
	if (token->kind == TOKEN_EMBEDDED)
		return parse_embedded(parser);
	if (token->kind == TOKEN_NAME)
		return token->text[0] == '@' ? parse_at_form(parser) : parse_named(parser);
	if (!accept(parser, "("))
		parse_expected(parser, "an expression");
	inner = parse_expression(parser);
	expect(parser, ")");
	return inner;
}

static struct node *parse_member(struct parser *parser, struct node *base)
{
	const struct token *name = peek(parser);

	if ((name->kind != TOKEN_NAME && name->kind != TOKEN_KEYWORD) || name->text[0] == '@')
		parse_expected(parser, "a member's name");
	return with_dollars(parser, node_new(parser->arena, NODE_MEMBER, take(parser), .left = base,
					     .text = name->text));
}

static bool next_is_dollars(const struct parser *parser)
{
	const struct token *token = peek(parser);

	return token->kind == TOKEN_NAME && !token->text[strspn(token->text, "$")];
}

/* postfix: primary ["[" keys] {"->" name | "[" expression "]"} {"$"} */
struct node *parse_postfix(struct parser *parser)
{
	unsigned depth = parser->depth;
	bool parenthesised = next_is(parser, "(");
	bool is_printed = peek(parser) == parser->printed_first;
	struct node *node = parse_primary(parser);

	if (node->kind == NODE_HISTOGRAM && !next_is(parser, "[") &&
	    !(is_printed && next_is(parser, ")")))
		parse_fail(parser, node->token,
			   "a histogram can only be printed by itself, indexed, or looped over");
	if (!parenthesised && (node->kind == NODE_VARIABLE || node->kind == NODE_HISTOGRAM) &&
	    accept(parser, "["))
		node = node_new(parser->arena, NODE_INDEX, node->token, .left = node,
				.list = parse_keys(parser));
	while (node->kind != NODE_PRETTY) {
		parse_deeper(parser);
		if (accept(parser, "->")) {
			node = parse_member(parser, node);
		} else if (next_is(parser, "[")) {
			node = node_new(parser->arena, NODE_ELEMENT, take(parser), .left = node);
			node->right = parse_expression(parser);
			expect(parser, "]");
		} else if (next_is_dollars(parser)) {
			node = node_new(parser->arena, NODE_PRETTY, node->token, .operand = node,
					.number = (int64_t)strlen(take(parser)->text));
		} else {
			break;
		}
	}
	parser->depth = depth;
	return node;
}
