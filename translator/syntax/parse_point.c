// SPDX-License-Identifier: GPL-2.0-or-later
/* Probe points. Braces are multiplied out here, so each point that leaves is a plain sequence. */
#include "common/strbuf.h"
#include "syntax/parser.h"

#define BRACE_EXPANSIONS_MAX 10000

static bool is_name_part(const struct token *token)
{
	return token_is(token, "*") || token->kind == TOKEN_KEYWORD ||
	       token->kind == TOKEN_NUMBER || (token->kind == TOKEN_NAME && token->text[0] != '@');
}

/* component: name ["(" literal ")"], where a name is words and stars with no space between */
static struct component parse_component(struct parser *parser)
{
	struct component component = {};
	struct strbuf name = {};

	if (!is_name_part(peek(parser)) || peek(parser)->kind == TOKEN_NUMBER)
		parse_expected(parser, "a probe point");
	do
		strbuf_puts(&name, take(parser)->text);
	while (is_name_part(peek(parser)) && !peek(parser)->spaced && !next_is(parser, "if"));
	component.name = strbuf_finish(&name, parser->arena);
	if (accept(parser, "(")) {
		component.argument = parse_literal(parser);
		expect(parser, ")");
	}
	return component;
}

/* run: component {"." component} */
static struct point_list parse_run(struct parser *parser)
{
	struct probe_point *point =
		arena_new(parser->arena, struct probe_point, .token = peek(parser));
	struct point_list single = {};

	do
		vec_push(parser->arena, &point->components, parse_component(parser));
	while (next_is(parser, ".") && !token_is(parser->at[1], "{") && take(parser));
	vec_push(parser->arena, &single, point);
	return single;
}

static struct point_list multiply(struct parser *parser, struct point_list heads,
				  struct point_list tails)
{
	struct point_list product = {};

	if ((size_t)heads.count * tails.count > BRACE_EXPANSIONS_MAX)
		parse_fail(parser, heads.items[0]->token,
			   "these braces give more than %d probe points", BRACE_EXPANSIONS_MAX);
	vec_for_each(head, &heads) {
		if (head->optional || head->condition)
			parse_fail(parser, head->token,
				   "'?', '!' and a condition can only end a probe point");
		vec_for_each(tail, &tails) {
			struct probe_point *point = arena_new(
				parser->arena, struct probe_point, .token = head->token,
				.optional = tail->optional, .sufficient = tail->sufficient,
				.from_braces = head->from_braces || tail->from_braces,
				.condition = tail->condition);

			vec_extend(parser->arena, &point->components, &head->components);
			vec_extend(parser->arena, &point->components, &tail->components);
			vec_push(parser->arena, &product, point);
		}
	}
	return product;
}

/* part: run | "{" points "}" */
static struct point_list parse_part(struct parser *parser)
{
	struct point_list choices;

	parse_deeper(parser);
	if (!accept(parser, "{"))
		return parse_run(parser);
	choices = parse_probe_points(parser);
	expect(parser, "}");
	vec_for_each(choice, &choices)
		choice->from_braces = true;
	return choices;
}

/* point: part {"." part} ["?" | "!"] ["if" "(" expression ")"] */
static struct point_list parse_point(struct parser *parser)
{
	unsigned depth = parser->depth;
	struct point_list points = parse_part(parser);
	struct node *condition = NULL;
	bool sufficient, optional;

	while (accept(parser, "."))
		points = multiply(parser, points, parse_part(parser));
	sufficient = accept(parser, "!");
	optional = sufficient || accept(parser, "?");
	if (accept(parser, "if")) {
		expect(parser, "(");
		condition = parse_expression(parser);
		expect(parser, ")");
	}
	vec_for_each(point, &points) {
		if (condition && point->condition)
			parse_fail(parser, condition->token,
				   "this probe point already has a condition");
		point->optional |= optional;
		point->sufficient |= sufficient;
		point->condition = condition ?: point->condition;
	}
	parser->depth = depth;
	return points;
}

/* points: point {"," point} */
struct point_list parse_probe_points(struct parser *parser)
{
	struct point_list all = {};

	do {
		struct point_list some = parse_point(parser);

		vec_extend(parser->arena, &all, &some);
	} while (accept(parser, ","));
	return all;
}
