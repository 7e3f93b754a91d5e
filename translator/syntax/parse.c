// SPDX-License-Identifier: GPL-2.0-or-later
/* A file's declarations. */
#include "syntax/lexer.h"
#include "syntax/macros.h"
#include "syntax/parser.h"

#define ARRAY_CAPACITY_MAX (1 << 30)

/* type: [":" ("long" | "string")] */
static enum type parse_type(struct parser *parser)
{
	if (!accept(parser, ":"))
		return TYPE_UNKNOWN;
	if (accept(parser, "long"))
		return TYPE_LONG;
	if (!accept(parser, "string"))
		parse_expected(parser, "'long' or 'string'");
	return TYPE_STRING;
}

static int64_t parse_count(struct parser *parser, const char *what, int64_t most)
{
	struct node *literal = parse_literal(parser);

	if (literal->kind != NODE_NUMBER || literal->number < 1 || literal->number > most)
		parse_fail(parser, literal->token, "%s must be a number from 1 to %lld", what,
			   (long long)most);
	return literal->number;
}

/* global: identifier ["%"] ["[" number "]"] | identifier "=" literal */
static void parse_global(struct parser *parser, bool is_private)
{
	const struct token *name = expect_identifier(parser, "a global's name"), *earlier;
	struct variable *global =
		arena_new(parser->arena, struct variable, .name = name->text, .token = name,
			  .storage = STORAGE_GLOBAL, .unit = parser->unit, .is_private = is_private,
			  .arity = ARITY_UNKNOWN);

	earlier = table_get(&parser->globals, name->text);
	if (earlier) {
		diag_error(parser->diag, name, "global '%s' is already declared", name->text);
		diag_note(parser->diag, earlier, "here");
	}
	table_put(parser->arena, &parser->globals, name->text, name);
	global->wraps = accept(parser, "%");
	if (accept(parser, "[")) {
		global->capacity = parse_count(parser, "an array's size", ARRAY_CAPACITY_MAX);
		expect(parser, "]");
	}
	if (next_is(parser, "=") && (global->wraps || global->capacity))
		parse_fail(parser, peek(parser), "an array cannot have an initial value");
	if (accept(parser, "=")) {
		global->initial = parse_literal(parser);
		global->type = global->initial->type;
		global->arity = 0;
	}
	vec_push(parser->arena, &parser->unit->globals, global);
}

/* parameter: identifier type */
static void parse_parameter(struct parser *parser, struct function *function)
{
	const struct token *name = expect_identifier(parser, "a parameter's name");

	vec_for_each(earlier, &function->body.locals)
		if (streq(earlier->name, name->text))
			parse_fail(parser, name, "there is already a parameter named '%s'",
				   name->text);
	vec_push(parser->arena, &function->body.locals,
		 arena_new(parser->arena, struct variable, .name = name->text, .token = name,
			   .storage = STORAGE_PARAMETER, .type = parse_type(parser)));
	function->parameter_count++;
}

/* function: "function" identifier type "(" [parameter {"," parameter}] ")" [":" number] (block | embedded) */
static void parse_function(struct parser *parser, bool is_private)
{
	const struct token *name = next_is(parser, "long") || next_is(parser, "string") ?
					   take(parser) :
					   expect_identifier(parser, "a function's name");
	struct function *function =
		arena_new(parser->arena, struct function, .name = name->text, .token = name,
			  .unit = parser->unit, .is_private = is_private,
			  .priority = parser->unit->source->kind != SOURCE_USER);

	function->type = parse_type(parser);
	expect(parser, "(");
	if (!accept(parser, ")")) {
		do
			parse_parameter(parser, function);
		while (accept(parser, ",") && !next_is(parser, ")"));
		if (!accept(parser, ")"))
			parse_expected(parser, "',' or ')'");
	}
	if (accept(parser, ":"))
		function->priority = parse_count(parser, "a priority", INT32_MAX);
	parser->in_function = true;
	function->body.code =
		peek(parser)->kind == TOKEN_EMBEDDED ? parse_embedded(parser) : parse_block(parser);
	vec_push(parser->arena, &parser->unit->functions, function);
}

static void add_alias_names(struct parser *parser, struct probe *alias)
{
	if (alias->points.count > 1 && parser->unit->source->kind == SOURCE_USER)
		parse_fail(parser, alias->points.items[1]->token,
			   "an alias has one name before each '='");
	vec_for_each(name, &alias->points)
		if (name->optional)
			parse_fail(parser, name->token, "an alias's name cannot have '?' or '!'");
	vec_extend(parser->arena, &alias->names, &alias->points);
}

/* probe: "probe" points block | "probe" {point "="} points block ["," block] | "probe" point "+=" points block */
static void parse_probe(struct parser *parser, const struct token *keyword)
{
	struct probe *probe = arena_new(parser->arena, struct probe, .token = keyword,
					.unit = parser->unit, .points = parse_probe_points(parser));
	bool is_epilogue = false;

	while (next_is(parser, "=") || next_is(parser, "+=")) {
		add_alias_names(parser, probe);
		is_epilogue |= token_is(take(parser), "+=");
		probe->points = parse_probe_points(parser);
	}
	if (!is_epilogue)
		probe->code = parse_block(parser);
	if (is_epilogue || (probe->names.count && accept(parser, ",")))
		probe->epilogue = parse_block(parser);
	vec_push(parser->arena, probe->names.count ? &parser->unit->aliases : &parser->unit->probes,
		 probe);
}

/* declaration: probe | ["private"] function | ("global" | "private" ["global"]) global {"," global} | embedded */
static void parse_declaration(struct parser *parser)
{
	bool is_private = accept(parser, "private");

	if (accept(parser, "function")) {
		parse_function(parser, is_private);
	} else if (accept(parser, "global") || is_private) {
		do
			parse_global(parser, is_private);
		while (accept(parser, ","));
		accept(parser, ";");
	} else if (next_is(parser, "probe")) {
		parse_probe(parser, take(parser));
	} else if (peek(parser)->kind == TOKEN_EMBEDDED) {
		vec_push(parser->arena, &parser->unit->embedded, parse_embedded(parser));
	} else {
		parse_expected(parser, "'probe', 'global', 'private', 'function' or '%{'");
	}
}

static bool starts_declaration(const struct parser *parser)
{
	if (token_is(parser->at[-1], ".") || token_is(parser->at[-1], "->"))
		return false;
	return next_is(parser, "probe") || next_is(parser, "global") ||
	       next_is(parser, "function") || next_is(parser, "private");
}

static void parse_declarations(struct parser *parser)
{
	if (setjmp(parser->recover)) {
		do
			take(parser);
		while (peek(parser)->kind != TOKEN_END && !starts_declaration(parser));
	}
	while (peek(parser)->kind != TOKEN_END) {
		parser->depth = 0;
		parser->in_function = false;
		parse_declaration(parser);
	}
}

static struct token_list preprocess(struct diagnostics *diag, const struct parse_settings *settings,
				    const struct source *source, struct table *macros)
{
	struct token_list tokens = lex(diag->arena, source, &settings->arguments);

	tokens = expand_macros(diag, &tokens, macros, &settings->library_macros,
			       &settings->conditions);
	return decide_conditionals(diag, &tokens, &settings->conditions);
}

/* Before version 3.0, `private` was a name like any other. */
static void release_private(struct arena *arena, struct token_list *tokens)
{
	vec_for_each(token, tokens) {
		struct token *name;

		if (!token_is(token, "private"))
			continue;
		name = arena_copy(arena, token, sizeof(*token));
		name->kind = TOKEN_NAME;
		tokens->items[token_at] = name;
	}
}

struct unit *parse_source(struct diagnostics *diag, const struct parse_settings *settings,
			  const struct source *source)
{
	struct token_list tokens = preprocess(diag, settings, source, &(struct table){});
	struct parser parser = { .arena = diag->arena,
				 .diag = diag,
				 .unit = arena_new(diag->arena, struct unit, source),
				 .conditions = &settings->conditions };

	if (source->kind == SOURCE_USER && language_is_before(&settings->conditions, "3.0"))
		release_private(diag->arena, &tokens);
	parser.at = tokens.items;
	parse_declarations(&parser);
	return parser.unit;
}

void parse_macro_library(struct diagnostics *diag, struct parse_settings *settings,
			 const struct source *source)
{
	struct table macros = {};
	struct token_list tokens = preprocess(diag, settings, source, &macros);
	struct strings names;

	if (tokens.count > 1) {
		diag_error(diag, tokens.items[0], "a .stpm file can hold only @define");
		return;
	}
	names = table_keys(diag->arena, &macros);
	vec_for_each(name, &names)
		if (!table_get(&settings->library_macros, name))
			table_put(diag->arena, &settings->library_macros, name,
				  table_get(&macros, name));
}
