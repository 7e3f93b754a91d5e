// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/conditionals.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "common/strbuf.h"

struct decider {
	struct diagnostics *diag;
	const struct conditions *conditions;
	const struct token *const *at; /* never passes the TOKEN_END */
	struct token_list out;
	unsigned depth;
	bool failed;
};

enum operand_kind {
	OPERAND_NUMBER,
	OPERAND_STRING,
	OPERAND_VERSION,
	OPERAND_NAME,
	OPERAND_CONFIG,
	OPERAND_FLAG
};

struct operand {
	enum operand_kind kind;
	const char *text;
	int64_t number;
};

static bool fail(struct decider *decider, const struct token *token, const char *message)
{
	if (!decider->failed)
		diag_error(decider->diag, token, "%s",
			   token->kind == TOKEN_JUNK ? token->text : message);
	decider->failed = true;
	return false;
}

static bool accept(struct decider *decider, const char *text)
{
	return !decider->failed && token_is(*decider->at, text) && decider->at++;
}

static struct operand named_operand(struct decider *decider, const struct token *token)
{
	const struct conditions *known = decider->conditions;
	const char *name = token->text, *release = known->kernel_release;

	if (streq(name, "kernel_vr"))
		return (struct operand){ OPERAND_VERSION, release };
	if (streq(name, "kernel_v"))
		return (struct operand){ OPERAND_VERSION,
					 arena_strndup(decider->diag->arena, release,
						       strspn(release, "0123456789.")) };
	if (streq(name, "systemtap_v"))
		return (struct operand){ OPERAND_VERSION, known->language_version };
	if (streq(name, "arch"))
		return (struct operand){ OPERAND_NAME, known->arch };
	if (streq(name, "systemtap_privilege"))
		return (struct operand){ OPERAND_NAME, known->privilege };
	if (streq(name, "runtime"))
		return (struct operand){ OPERAND_NAME, "kernel" };
	if (streq(name, "guru_mode"))
		return (struct operand){ .kind = OPERAND_FLAG, .text = "", .number = known->guru };
	if (starts_with(name, "CONFIG_")) {
		const char *value = table_get(known->config, name) ?: "";

		return (struct operand){ .kind = OPERAND_CONFIG,
					 .text = value,
					 .number = strtoll(value, NULL, 0) };
	}
	fail(decider, token,
	     "a condition can test kernel_v, kernel_vr, arch, systemtap_v, systemtap_privilege, runtime, guru_mode, CONFIG_* or a literal");
	return (struct operand){ OPERAND_STRING, "" };
}

static struct operand read_operand(struct decider *decider)
{
	bool negative = accept(decider, "-");
	const struct token *token = *decider->at;
	struct operand operand = { OPERAND_NUMBER, "" };

	if (token->kind == TOKEN_NUMBER && parse_number(token->text, &operand.number))
		operand.number = negative ? (int64_t) - (uint64_t)operand.number : operand.number;
	else if (token->kind == TOKEN_STRING && !negative)
		operand = (struct operand){ OPERAND_STRING, token->text };
	else if (token->kind == TOKEN_NAME && !negative)
		operand = named_operand(decider, token);
	else
		fail(decider, token, "expected a name, a number or a string in this condition");
	decider->at += !decider->failed;
	return operand;
}

static int compare(struct decider *decider, const struct token *at, struct operand left,
		   struct operand right, bool ordered)
{
	bool pattern = left.kind != OPERAND_STRING && strpbrk(right.text, "*?[");

	if (left.kind == OPERAND_FLAG) {
		if (ordered || right.kind != OPERAND_NUMBER || (uint64_t)right.number > 1)
			return fail(decider, at,
				    "guru_mode can be compared only with == or !=, and 0 or 1");
		return left.number != right.number;
	}
	if (left.kind == OPERAND_CONFIG && right.kind == OPERAND_NUMBER && *left.text &&
	    !parse_number(left.text + (*left.text == '-'), &(int64_t){ 0 }))
		return fail(decider, at, "this option's value is not a number");
	if ((left.kind == OPERAND_NUMBER || left.kind == OPERAND_CONFIG) &&
	    right.kind == OPERAND_NUMBER)
		return (left.number > right.number) - (left.number < right.number);
	if (left.kind == OPERAND_CONFIG && right.kind == OPERAND_CONFIG)
		return strverscmp(left.text, right.text);
	if (left.kind == OPERAND_NUMBER || right.kind != OPERAND_STRING)
		return fail(decider, at,
			    left.kind == OPERAND_NUMBER ? "expected a number on the right" :
							  "expected a string on the right");
	if (ordered && (pattern || left.kind == OPERAND_NAME || left.kind == OPERAND_CONFIG))
		return fail(decider, at, "these can be compared only with == or !=");
	if (pattern)
		return fnmatch(right.text, left.text, FNM_NOESCAPE);
	return left.kind == OPERAND_VERSION ? strverscmp(left.text, right.text) :
					      strcmp(left.text, right.text);
}

/* comparison: operand ("==" | "!=" | "<" | "<=" | ">" | ">=") operand */
static bool read_comparison(struct decider *decider)
{
	static const struct {
		const char *text;
		bool less, equal, greater;
	} relations[] = {
		{ .text = "==", .less = false, .equal = true, .greater = false },
		{ .text = "!=", .less = true, .equal = false, .greater = true },
		{ .text = "<", .less = true, .equal = false, .greater = false },
		{ .text = "<=", .less = true, .equal = true, .greater = false },
		{ .text = ">", .less = false, .equal = false, .greater = true },
		{ .text = ">=", .less = false, .equal = true, .greater = true },
	};
	struct operand left = read_operand(decider);
	const struct token *at = *decider->at;

	for (size_t i = 0; i < ARRAY_SIZE(relations); i++) {
		int order;

		if (!accept(decider, relations[i].text))
			continue;
		order = compare(decider, at, left, read_operand(decider),
				relations[i].less != relations[i].greater);
		return order < 0 ? relations[i].less :
		       order	 ? relations[i].greater :
				   relations[i].equal;
	}
	return fail(decider, at, "expected a comparison in this condition");
}

/* condition: comparison {"&&" comparison} ["||" condition] */
static bool read_condition(struct decider *decider)
{
	bool any = false;

	do {
		bool all = read_comparison(decider);

		while (accept(decider, "&&"))
			all &= read_comparison(decider);
		any |= all;
	} while (accept(decider, "||"));
	return any;
}

bool condition_holds(struct diagnostics *diag, const struct token *const *tokens,
		     const struct conditions *conditions)
{
	struct decider decider = { diag, conditions, tokens };
	unsigned mark = diag_mark(diag);
	bool holds = read_condition(&decider);

	diag_drop_since(diag, mark);
	return holds;
}

static bool ends_branch(const struct token *token)
{
	return token->kind == TOKEN_END || token_is(token, "%:") || token_is(token, "%)") ||
	       token_is(token, "%?");
}

static void skip_branch(struct decider *decider)
{
	for (int depth = 0;
	     (*decider->at)->kind != TOKEN_END && (depth || !ends_branch(*decider->at));
	     decider->at++)
		depth += token_is(*decider->at, "%(") - token_is(*decider->at, "%)");
}

static void keep_branch(struct decider *decider);

/* conditional: "%(" condition "%?" tokens ["%:" tokens] "%)" */
static void read_conditional(struct decider *decider, const struct token *open)
{
	bool holds = read_condition(decider);

	if (++decider->depth > CONDITIONAL_DEPTH_MAX)
		fail(decider, open,
		     arena_printf(decider->diag->arena, "conditionals nest more than %d deep",
				  CONDITIONAL_DEPTH_MAX));
	if (!accept(decider, "%?"))
		fail(decider, *decider->at, "expected %? after the condition");
	if (holds) {
		keep_branch(decider);
		if (accept(decider, "%:"))
			skip_branch(decider);
	} else {
		skip_branch(decider);
		if (accept(decider, "%:"))
			keep_branch(decider);
	}
	if (!accept(decider, "%)"))
		fail(decider, open, "this conditional has no closing %)");
	decider->depth--;
}

static void keep_branch(struct decider *decider)
{
	while (!decider->failed && !ends_branch(*decider->at)) {
		const struct token *token = *decider->at++;

		if (token_is(token, "%("))
			read_conditional(decider, token);
		else
			vec_push(decider->diag->arena, &decider->out, token);
	}
}

static void join_strings(struct arena *arena, struct token_list *tokens)
{
	unsigned kept = 0;

	for (unsigned i = 0; i < tokens->count; i++) {
		const struct token *token = tokens->items[i];

		if (token->kind == TOKEN_STRING && tokens->items[i + 1]->kind == TOKEN_STRING) {
			struct token *joined = arena_copy(arena, token, sizeof(*token));
			struct strbuf text = {};

			strbuf_puts(&text, token->text);
			while (tokens->items[i + 1]->kind == TOKEN_STRING)
				strbuf_puts(&text, tokens->items[++i]->text);
			joined->text = strbuf_finish(&text, arena);
			token = joined;
		}
		tokens->items[kept++] = token;
	}
	tokens->count = kept;
}

struct token_list decide_conditionals(struct diagnostics *diag, const struct token_list *tokens,
				      const struct conditions *conditions)
{
	struct decider decider = { diag, conditions, tokens->items };

	vec_expect(diag->arena, &decider.out, tokens->count);
	keep_branch(&decider);
	if ((*decider.at)->kind != TOKEN_END)
		fail(&decider, *decider.at, "this is outside any %( conditional %)");
	if (decider.failed)
		decider.out.count = 0;
	vec_push(diag->arena, &decider.out, vec_last(tokens));
	join_strings(diag->arena, &decider.out);
	return decider.out;
}
