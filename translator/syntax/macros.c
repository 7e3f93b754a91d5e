// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/macros.h"

#include "syntax/tree.h"

struct expander {
	struct diagnostics *diag;
	struct table *defined;
	const struct table *library;
	const struct conditions *conditions;
	unsigned depth, uses;
	size_t produced;
};

/* One run of tokens that is being expanded: a file, a macro's body, or an argument. */
struct frame {
	const struct token *const *at, *const *end;
	const struct macro *macro; /* whose parameters are in scope */
	const struct token_list *arguments; /* already expanded */
	const struct token *use;
	unsigned serial; /* of the use */
	bool took_else; /* the next token is the %: of a condition that failed */
};

static bool next_is(const struct frame *frame, const char *text)
{
	return frame->at < frame->end && token_is(*frame->at, text);
}

static bool accept(struct frame *frame, const char *text)
{
	return next_is(frame, text) && frame->at++;
}

static bool next_is_name(const struct frame *frame)
{
	return frame->at < frame->end && (*frame->at)->kind == TOKEN_NAME &&
	       (*frame->at)->text[0] != '@';
}

static bool names_extractor(const char *name)
{
	for (enum op op = OP_COUNT; op <= OP_HIST_LINEAR; op++)
		if (streq(name, op_text(op) + 1))
			return true;
	return false;
}

/* definition: "@define" name ["(" name {"," name} ")"] "%(" tokens "%)" */
static bool define(struct expander *expander, struct frame *frame, const struct token *keyword)
{
	struct diagnostics *diag = expander->diag;
	struct macro *macro = arena_alloc(diag->arena, sizeof(*macro)), *earlier;

	if (!next_is_name(frame))
		return diag_error(diag, keyword, "@define needs the macro's name");
	macro->name = *frame->at++;
	if (accept(frame, "(")) {
		do {
			if (!next_is_name(frame))
				return diag_error(diag, frame->at[-1],
						  "a parameter's name must follow");
			vec_push(diag->arena, &macro->parameters, (*frame->at++)->text);
		} while (accept(frame, ","));
		if (!accept(frame, ")"))
			return diag_error(diag, frame->at[-1],
					  "',' or ')' must follow a macro's parameter");
	}
	if (!accept(frame, "%("))
		return diag_error(diag, macro->name, "a macro's body goes between %%( and %%)");
	for (int depth = 0; depth || !accept(frame, "%)"); frame->at++) {
		if (frame->at == frame->end)
			return diag_error(diag, macro->name,
					  "this macro's body has no closing %%)");
		depth += next_is(frame, "%(") - next_is(frame, "%)");
		vec_push(diag->arena, &macro->body, *frame->at);
	}
	earlier = table_get(expander->defined, macro->name->text);
	if (earlier) {
		diag_error(diag, macro->name, "macro @%s is already defined", macro->name->text);
		diag_note(diag, earlier->name, "here");
		return false;
	}
	if (streq(macro->name->text, "define"))
		return diag_error(diag, macro->name, "a macro cannot be named 'define'");
	if (token_is_users(macro->name) && names_extractor(macro->name->text))
		diag_warning(diag, macro->name, "this macro hides the built-in @%s",
			     macro->name->text);
	table_put(diag->arena, expander->defined, macro->name->text, macro);
	return true;
}

static bool expand(struct expander *expander, struct frame frame, struct token_list *out);

static bool expand_nested(struct expander *expander, struct frame frame, const struct token *use,
			  struct token_list *out)
{
	bool fine;

	if (expander->depth == MACRO_DEPTH_MAX)
		return diag_error(expander->diag, use, "macros nest more than %d deep",
				  MACRO_DEPTH_MAX);
	expander->depth++;
	fine = expand(expander, frame, out);
	expander->depth--;
	return fine;
}

static bool read_arguments(struct expander *expander, struct frame *frame, const struct token *use,
			   const struct macro *macro, struct token_list *arguments)
{
	unsigned count = 0;

	if (!accept(frame, "("))
		return diag_error(expander->diag, use, "%s needs its arguments, in parentheses",
				  use->text);
	do {
		struct frame argument = *frame;

		for (int depth = 0; depth > 0 || !(next_is(frame, ",") || next_is(frame, ")"));
		     frame->at++) {
			if (frame->at == frame->end)
				return diag_error(expander->diag, use,
						  "the arguments of %s have no closing ')'",
						  use->text);
			depth += next_is(frame, "(") + next_is(frame, "[") + next_is(frame, "{") -
				 next_is(frame, ")") - next_is(frame, "]") - next_is(frame, "}");
		}
		argument.end = frame->at;
		if (count < macro->parameters.count &&
		    !expand_nested(expander, argument, use, &arguments[count]))
			return false;
		count++;
	} while (accept(frame, ","));
	frame->at++;
	return count == macro->parameters.count ||
	       diag_error(expander->diag, use, "%s takes %u argument(s), not %u", use->text,
			  macro->parameters.count, count);
}

static bool expand_use(struct expander *expander, struct frame *frame, const struct token *use,
		       struct macro *macro, struct token_list *out)
{
	struct token_list *arguments =
		arena_alloc(expander->diag->arena, macro->parameters.count * sizeof(*arguments));
	struct frame body = { .at = macro->body.items,
			      .end = macro->body.items + macro->body.count,
			      .macro = macro,
			      .arguments = arguments,
			      .use = use,
			      .serial = ++expander->uses };
	bool fine;

	if (macro->expanding)
		return diag_error(expander->diag, use, "macro %s uses itself", use->text);
	if (macro->parameters.count && !read_arguments(expander, frame, use, macro, arguments))
		return false;
	macro->expanding = true;
	fine = expand_nested(expander, body, use, out);
	macro->expanding = false;
	return fine;
}

static const struct token_list *find_argument(const struct frame *frame, const char *name)
{
	if (frame->macro)
		vec_for_each(parameter, &frame->macro->parameters)
			if (streq(parameter, name))
				return &frame->arguments[parameter_at];
	return NULL;
}

static void skip_branch(struct frame *frame)
{
	for (int depth = 0;
	     frame->at < frame->end &&
	     (depth || !(next_is(frame, "%?") || next_is(frame, "%:") || next_is(frame, "%)")));
	     frame->at++)
		depth += next_is(frame, "%(") - next_is(frame, "%)");
}

/* After each token that goes out. @condition is where the open one starts in @out, or 0. */
static void follow_conditional(struct expander *expander, struct frame *frame,
			       const struct token_list *out, unsigned *condition)
{
	const struct token *token = vec_last(out);

	if (token_is(token, "%(")) {
		*condition = out->count;
	} else if (token_is(token, "%?") && *condition) {
		if (!condition_holds(expander->diag, out->items + *condition,
				     expander->conditions)) {
			skip_branch(frame);
			frame->took_else = next_is(frame, "%:");
		}
		*condition = 0;
	} else if (token_is(token, "%:")) {
		if (!frame->took_else)
			skip_branch(frame);
		frame->took_else = false;
	}
}

static bool expand(struct expander *expander, struct frame frame, struct token_list *out)
{
	struct arena *arena = expander->diag->arena;
	unsigned condition = 0;

	while (frame.at < frame.end) {
		const struct token *token = *frame.at++;
		const char *name =
			token->kind == TOKEN_NAME && token->text[0] == '@' ? token->text + 1 : NULL;
		const struct token_list *argument = name ? find_argument(&frame, name) : NULL;
		struct macro *macro = NULL;

		if (name)
			macro = table_get(expander->defined, name) ?:
					table_get(expander->library, name);
		if (frame.use) {
			struct token *copy = arena_copy(arena, token, sizeof(*token));

			copy->expanded_from = frame.use;
			/* Such a name is a new variable in each use of its macro. */
			if (token->kind == TOKEN_NAME && starts_with(token->text, "__fresh_"))
				copy->text =
					arena_printf(arena, "%s_%u", token->text, frame.serial);
			token = copy;
			expander->produced += argument ? argument->count : 1;
		}
		if (expander->produced > MACRO_TOKENS_MAX)
			return diag_error(expander->diag, token_origin(token),
					  "macros expand to more than %d tokens", MACRO_TOKENS_MAX);
		if (argument) {
			vec_extend(arena, out, argument);
		} else if (name && streq(name, "define")) {
			if (frame.use)
				return diag_error(expander->diag, token,
						  "a macro cannot define another");
			if (!define(expander, &frame, token))
				return false;
		} else if (macro) {
			if (!expand_use(expander, &frame, token, macro, out))
				return false;
		} else {
			vec_push(arena, out, token);
			follow_conditional(expander, &frame, out, &condition);
		}
	}
	return true;
}

struct token_list expand_macros(struct diagnostics *diag, const struct token_list *tokens,
				struct table *defined, const struct table *library,
				const struct conditions *conditions)
{
	struct expander expander = {
		.diag = diag, .defined = defined, .library = library, .conditions = conditions
	};
	struct token_list out = {};

	vec_expect(diag->arena, &out, tokens->count);
	if (!expand(&expander, (struct frame){ .at = tokens->items, .end = &vec_last(tokens) },
		    &out))
		out.count = 0;
	vec_push(diag->arena, &out, vec_last(tokens));
	return out;
}
