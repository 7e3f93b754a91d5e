// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows the grammar loosely, since a macro can stand for any tokens. A wrong guess can only look
 * bad: white space has a meaning only inside a probe point's names, where it is kept.
 */
#include "syntax/layout_plan.h"

#include "syntax/parse.h"

enum mode { MODE_CODE, MODE_POINT, MODE_DECLARATION };

struct planner {
	struct piece *first, *at;
	unsigned indent, depth, nesting;
	unsigned in_macro; /* its tokens may turn out to be a probe point */
	bool too_deep;
};

unsigned text_width(const char *text, size_t length)
{
	unsigned width = 0;

	for (size_t i = 0; i < length && text[i] != '\n'; i++)
		width += (text[i] & 0xc0) != 0x80;
	return width;
}

static bool at_end(const struct planner *planner)
{
	return planner->at->token->kind == TOKEN_END;
}

static bool next_in(const struct planner *planner, const char *choices)
{
	return token_is_one_of(planner->at->token, choices);
}

static bool is_named(const struct token *token, const char *name)
{
	return token->kind == TOKEN_NAME && streq(token->text, name);
}

static bool is_macro(const struct token *token)
{
	return token->kind == TOKEN_NAME && token->text[0] == '@';
}

static bool is_word(const struct token *token)
{
	return token->kind != TOKEN_OPERATOR;
}

static bool is_dollars(const struct token *token)
{
	return token->kind == TOKEN_NAME && !token->text[strspn(token->text, "$")];
}

/* The + or - by which a foreach sorts. */
static bool is_sort(const struct piece *piece)
{
	return token_is_one_of(piece->token, " + - ") &&
	       token_is_one_of(piece[1].token, " in limit ) ] , = ");
}

static bool would_fuse(const struct token *before, const struct token *token)
{
	const char pair[] = { ' ', before->text[strlen(before->text) - !!*before->text],
			      token->text[0], ' ', 0 };

	if (is_word(before) || is_word(token))
		return is_word(before) && is_word(token);
	return strstr(" -- ++ && !~ != %( %) %{ %? %: /* // -> ", pair);
}

static bool space_in_code(const struct planner *planner, const struct piece *piece)
{
	const struct token *token = piece->token, *before = piece[-1].token;

	if (planner->in_macro &&
	    (token_is_one_of(token, " . * ") || token_is_one_of(before, " . * ")))
		return token->spaced;
	if (token_is_one_of(token, " , ; ) ] -> ") || token_is_one_of(before, " ( [ -> ") ||
	    (token_is(before, "{") && token_is(token, "}")))
		return false;
	if (piece[-1].ends_operand)
		return !(token_is_one_of(token, " [ ++ -- ") || is_sort(piece) ||
			 is_dollars(token) || (token_is(token, "(") && is_word(before)));
	/* After a prefix operator there is none. */
	return !token_is_one_of(before, " + - & ! ~ ++ -- ") ||
	       (piece - 1 > planner->first && piece[-2].ends_operand && !piece[-1].newline &&
		piece[-1].space && !token_is_one_of(before, " ! ~ ++ -- "));
}

static bool space_in_point(const struct piece *piece)
{
	const struct token *token = piece->token, *before = piece[-1].token;

	if (token_is_one_of(token, " . , ( ) } ") || token_is_one_of(before, " . ( { - "))
		return false;
	if ((is_word(token) || token_is(token, "*")) && (is_word(before) || token_is(before, "*")))
		return token->spaced;
	return true;
}

static bool space_in_declaration(const struct piece *piece)
{
	return !token_is_one_of(piece->token, " : ( ) [ ] , % ; ") &&
	       !token_is_one_of(piece[-1].token, " : ( [ - ");
}

/* Of what follows an operator. */
static unsigned cohesion_after(const struct token *operator)
{
	static const char *const levels[] = { " , ; ",	   " ? : %? %: ",    " || ",
					      " && ",	   " = += .= <<< ",  " == != < <= > >= ",
					      " | . + - ", " * / % & << >> " };

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		if (token_is_one_of(operator, levels[i]))
			return i + 1;
	return 0;
}

static struct piece *take(struct planner *planner, enum mode mode)
{
	struct piece *piece = planner->at;
	const struct token *token = piece->token;
	bool follows = piece > planner->first && !piece->newline;
	bool follows_operand = follows && piece[-1].ends_operand;

	if (at_end(planner))
		return piece;
	if (token_closes(token) && planner->depth)
		planner->depth--;
	piece->indent = planner->indent;
	if (follows) {
		piece->space |= mode == MODE_CODE  ? space_in_code(planner, piece) :
				mode == MODE_POINT ? space_in_point(piece) :
						     space_in_declaration(piece);
		if (mode != MODE_POINT && !is_dollars(token))
			piece->space |= would_fuse(piece[-1].token, token);
		/* A string often labels what follows it. */
		if (piece->space && cohesion_after(piece[-1].token))
			piece->cohesion = 32 * planner->depth +
					  2 * cohesion_after(piece[-1].token) -
					  (token->kind == TOKEN_STRING);
	}
	piece->ends_operand =
		token->kind == TOKEN_KEYWORD ?
			follows && token_is_one_of(piece[-1].token, " -> . ") :
			is_word(token) || token_is_one_of(token, " ) ] %) ") ||
				(follows_operand &&
				 (token_is_one_of(token, " ++ -- ") || is_sort(piece)));
	planner->depth += token_opens(token);
	planner->at++;
	return piece;
}

static struct piece *take_spaced(struct planner *planner)
{
	planner->at->space = true;
	return take(planner, MODE_CODE);
}

static void take_group(struct planner *planner, enum mode mode)
{
	unsigned depth = planner->depth;

	do
		take(planner, mode);
	while (planner->depth > depth && !at_end(planner));
}

/* Puts what follows @from, up to here, on its line, if that is then short enough. */
static void join_if_short(struct planner *planner, struct piece *from)
{
	const struct piece *start = from;
	unsigned width;

	while (start > planner->first && !start->newline)
		start--;
	width = start->indent * LAYOUT_TAB;
	for (const struct piece *piece = start; piece < planner->at; piece++) {
		width += piece_width(piece) + (piece > from && piece->newline);
		if (width > LAYOUT_COLUMNS || (piece > start && piece->has_comment) ||
		    memchr(piece_text(piece), '\n', piece->token->length))
			return;
	}
	for (struct piece *piece = from + 1; piece < planner->at; piece++) {
		piece->space |= piece->newline;
		piece->newline = false;
	}
}

/* A conditional that goes on with an expression starts with an operator. */
static bool conditional_continues(const struct piece *piece)
{
	while (piece->token->kind != TOKEN_END && !token_is(piece->token, "%?"))
		piece++;
	return piece->token->kind != TOKEN_END && cohesion_after(piece[1].token);
}

static bool ends_simple_statement(const struct planner *planner)
{
	const struct piece *piece = planner->at;
	const struct token *token = piece->token, *before = piece[-1].token;

	if (next_in(planner, " } %: %) ") || is_named(token, "@define"))
		return true;
	if (token->kind == TOKEN_KEYWORD)
		return !token_is(token, "in") && !token_is_one_of(before, " -> . ");
	if (token_is(token, "{"))
		return !token_is(before, ".");
	if (!piece[-1].ends_operand)
		return token_is_one_of(before, " next break continue ") && !token_is(token, ";");
	if (token_is(token, "%("))
		return !conditional_continues(piece);
	if (token_is(token, "("))
		return !is_word(before);
	/* Adjacent strings are joined, and so are a probe point's names. */
	if (is_word(token))
		return !is_dollars(token) &&
		       (token->spaced || !is_word(before) || !planner->in_macro) &&
		       !(token->kind == TOKEN_STRING &&
			 (before->kind == TOKEN_STRING || is_macro(before) ||
			  before->kind == TOKEN_ARGUMENT)) &&
		       !(before->kind == TOKEN_STRING && token->kind == TOKEN_ARGUMENT);
	return next_in(planner, " ! ~ ") && !planner->in_macro;
}

static bool is_users_macro(const struct token *token)
{
	for (enum op op = OP_COUNT; op <= OP_HIST_LINEAR; op++)
		if (streq(token->text, op_text(op)))
			return false;
	return is_macro(token) && !streq(token->text, "@entry");
}

/* One token; or a bracket and all that is in it. */
static void take_code(struct planner *planner)
{
	unsigned depth = planner->depth, macro_depth = 0;

	do {
		bool starts_macro = !macro_depth && next_in(planner, " ( ") &&
				    planner->at > planner->first &&
				    is_users_macro(planner->at[-1].token);

		take(planner, MODE_CODE);
		if (starts_macro) {
			macro_depth = planner->depth;
			planner->in_macro++;
		} else if (macro_depth > planner->depth || (macro_depth && at_end(planner))) {
			macro_depth = 0;
			planner->in_macro--;
		}
	} while (planner->depth > depth && !at_end(planner));
}

static bool plan_statement(struct planner *planner);

static bool plan_line(struct planner *planner)
{
	planner->at->newline = true;
	return plan_statement(planner);
}

/* What is between two brackets, and the second. Returns whether that is at most one simple statement. */
static bool plan_inside(struct planner *planner)
{
	unsigned count = 0, depth = planner->depth;
	bool is_simple = true;

	planner->indent++;
	planner->depth = 0;
	for (; !at_end(planner) && !next_in(planner, " } %: %) "); count++)
		is_simple &= plan_line(planner);
	planner->indent--;
	planner->depth = depth;
	planner->at->newline = count || planner->at->has_comment;
	take(planner, MODE_CODE);
	return is_simple && count <= 1;
}

static bool plan_block(struct planner *planner)
{
	take_spaced(planner);
	return plan_inside(planner);
}

static void plan_short_block(struct planner *planner)
{
	struct piece *brace = planner->at;

	if (next_in(planner, " { ") && plan_block(planner))
		join_if_short(planner, brace);
}

/* Of an if or a loop. Returns whether it is a block. */
static bool plan_body(struct planner *planner, bool may_join)
{
	struct piece *before = planner->at - 1;
	bool is_simple;

	if (next_in(planner, " { ")) {
		plan_block(planner);
		return true;
	}
	if (at_end(planner) || next_in(planner, " } %: %) "))
		return false;
	planner->indent++;
	is_simple = plan_line(planner);
	planner->indent--;
	if (is_simple && may_join && !next_in(planner, " else "))
		join_if_short(planner, before);
	return false;
}

static void plan_head(struct planner *planner)
{
	take(planner, MODE_CODE);
	if (next_in(planner, " ( "))
		take_code(planner);
}

static void plan_if(struct planner *planner)
{
	for (bool is_first = true;; is_first = false) {
		bool is_block;

		plan_head(planner);
		is_block = plan_body(planner, is_first);
		if (!next_in(planner, " else "))
			return;
		planner->at->newline = !is_block;
		take(planner, MODE_CODE);
		if (!next_in(planner, " if "))
			break;
	}
	plan_body(planner, false);
}

static void plan_loop(struct planner *planner)
{
	plan_head(planner);
	plan_body(planner, true);
}

static void plan_try(struct planner *planner)
{
	take(planner, MODE_CODE);
	plan_body(planner, false);
	if (!next_in(planner, " catch "))
		return;
	plan_head(planner);
	plan_body(planner, false);
}

static bool plan_conditional(struct planner *planner)
{
	struct piece *start = take(planner, MODE_CODE);
	bool is_simple = true;

	while (!at_end(planner) && !token_is(planner->at[-1].token, "%?"))
		take(planner, MODE_CODE);
	do {
		is_simple &= plan_inside(planner);
	} while (!at_end(planner) && token_is(planner->at[-1].token, "%:"));
	if (is_simple)
		join_if_short(planner, start);
	return is_simple;
}

static void plan_macro(struct planner *planner)
{
	struct piece *start;

	take(planner, MODE_CODE);
	take(planner, MODE_DECLARATION);
	if (next_in(planner, " ( "))
		take_group(planner, MODE_DECLARATION);
	if (!next_in(planner, " %( "))
		return;
	start = take_spaced(planner);
	planner->in_macro++;
	if (plan_inside(planner))
		join_if_short(planner, start);
	planner->in_macro--;
}

static bool starts_declaration(const struct planner *planner)
{
	return !token_is(planner->at[-1].token, ".") &&
	       (next_in(planner, " probe function global private ") ||
		is_named(planner->at->token, "@define"));
}

static void plan_probe(struct planner *planner)
{
	unsigned depth = planner->depth;

	take(planner, MODE_CODE);
	planner->at->space = true;
	while (!at_end(planner) && (planner->depth > depth || !(starts_declaration(planner) ||
								next_in(planner, " } %: %) ")))) {
		const struct token *before = planner->at[-1].token;

		if (next_in(planner, " { ") && planner->depth == depth &&
		    !token_is_one_of(before, " . probe , = += "))
			break;
		if (next_in(planner, " ( ") && (token_is(before, "if") || is_macro(before)))
			take_code(planner);
		else
			take(planner, MODE_POINT);
	}
	plan_short_block(planner);
	if (next_in(planner, " , ") && token_is(planner->at[1].token, "{")) {
		take(planner, MODE_CODE);
		plan_short_block(planner);
	}
}

static void plan_function(struct planner *planner)
{
	take(planner, MODE_DECLARATION);
	while (!at_end(planner) && !next_in(planner, " { %( %: %) ") &&
	       planner->at->token->kind != TOKEN_EMBEDDED && !starts_declaration(planner))
		take(planner, MODE_DECLARATION);
	if (planner->at->token->kind == TOKEN_EMBEDDED)
		take_spaced(planner);
	else
		plan_short_block(planner);
}

static void plan_globals(struct planner *planner)
{
	if (next_in(planner, " global "))
		take(planner, MODE_DECLARATION);
	do {
		take(planner, MODE_DECLARATION);
		while (next_in(planner, " % [ ( = - "))
			take_group(planner, MODE_DECLARATION);
		while (token_is_one_of(planner->at[-1].token, " = - ") && !at_end(planner))
			take_group(planner, MODE_DECLARATION);
	} while (next_in(planner, " , ") && take(planner, MODE_DECLARATION));
	if (next_in(planner, " ; "))
		take(planner, MODE_DECLARATION);
}

static bool plan_simple(struct planner *planner)
{
	do
		take_code(planner);
	while (!at_end(planner) && !token_is(planner->at[-1].token, ";") &&
	       !ends_simple_statement(planner));
	if (!next_in(planner, " { ") || token_is(planner->at[-1].token, ";"))
		return true;
	/* A macro stood for the head of a probe or a loop. */
	plan_block(planner);
	return false;
}

/* Whether a conditional holds only part of an expression, which goes on after it. */
static bool is_inside_expression(const struct piece *piece)
{
	for (int depth = 0; piece->token->kind != TOKEN_END; piece++) {
		depth += token_is(piece->token, "%(") - token_is(piece->token, "%)");
		if (!depth)
			return cohesion_after(piece[1].token) &&
			       !token_is_one_of(piece[1].token, " %: ; ");
	}
	return false;
}

static bool plan_any(struct planner *planner)
{
	bool is_private = next_in(planner, " private ") && take(planner, MODE_CODE);

	if (next_in(planner, " function "))
		plan_function(planner);
	else if (is_private || next_in(planner, " global "))
		plan_globals(planner);
	else if (next_in(planner, " probe "))
		plan_probe(planner);
	else if (is_named(planner->at->token, "@define"))
		plan_macro(planner);
	else if (next_in(planner, " { "))
		plan_block(planner);
	else if (next_in(planner, " if "))
		plan_if(planner);
	else if (next_in(planner, " try "))
		plan_try(planner);
	else if (next_in(planner, " for foreach while "))
		plan_loop(planner);
	else if (next_in(planner, " %( ") && !is_inside_expression(planner->at))
		return plan_conditional(planner);
	else
		return plan_simple(planner);
	return false;
}

/* Returns whether it is simple: it holds no other statement. */
static bool plan_statement(struct planner *planner)
{
	bool is_simple;

	if (planner->nesting == NESTING_MAX) {
		planner->too_deep = true;
		while (!at_end(planner))
			planner->at++;
		return false;
	}
	planner->nesting++;
	is_simple = plan_any(planner);
	planner->nesting--;
	/* A semicolon that is not needed stays with what it follows. */
	while (next_in(planner, " ; ") && !planner->at->has_comment)
		take(planner, MODE_CODE);
	return is_simple;
}

static bool takes_several_lines(const struct piece *from, const struct piece *to)
{
	unsigned width = 0;

	for (const struct piece *piece = from; piece < to; piece++) {
		width += piece_width(piece);
		if ((piece > from && piece->newline) ||
		    memchr(piece_text(piece), '\n', piece->token->length))
			return true;
	}
	return width > LAYOUT_COLUMNS;
}

struct piece *layout_plan(struct arena *arena, const struct token_list *tokens)
{
	struct piece *pieces = arena_alloc(arena, tokens->count * sizeof(*pieces));
	struct planner planner = { .first = pieces, .at = pieces };
	unsigned end = 0;

	vec_for_each(token, tokens) {
		const char *gap = token->source->text + end;

		pieces[token_at] = (struct piece){ .token = token,
						   .has_comment = strspn(gap, " \t\r\n\f\v") <
								  token->offset - end };
		end = token->offset + token->length;
	}
	while (!at_end(&planner)) {
		struct piece *start = planner.at;

		planner.depth = 0;
		plan_line(&planner);
		if (takes_several_lines(start, planner.at))
			start->blank_line = planner.at->blank_line = true;
	}
	planner.at->newline = true;
	return planner.too_deep ? NULL : pieces;
}
