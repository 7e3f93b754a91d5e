// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/c_parser.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "probes/kernel/code.h"
#include "probes/tracepoint/c_helpers.h"
#include "probes/tracepoint/c_type.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NESTING_MAX (EXPRESSION_DEPTH_MAX / 2)

struct c_parser {
	struct arena *arena;
	struct event *event;
	const char *at;
	unsigned depth;
	bool expects_field; /* as the first argument of __get_str() and its kin */
};

static const struct c_value unknown;

static struct c_value parse_choice(struct c_parser *parser);
static struct c_value parse_unary(struct c_parser *parser);

static char peek(struct c_parser *parser)
{
	parser->at += strspn(parser->at, " \t\n");
	return *parser->at;
}

static bool accept(struct c_parser *parser, const char *token)
{
	if (!peek(parser) || !starts_with(parser->at, token))
		return false;
	parser->at += strlen(token);
	return true;
}

static const char *take_name(struct c_parser *parser)
{
	size_t length = peek(parser) ? strspn(parser->at, NAME_LETTERS) : 0;

	parser->at += length;
	return arena_strndup(parser->arena, parser->at - length, length);
}

static void take_quoted(struct c_parser *parser, struct strbuf *text)
{
	static const char letters[] = "ntr0", meanings[] = "\n\t\r";
	char quote = *parser->at++;

	for (; *parser->at && *parser->at != quote; parser->at++) {
		bool is_escape = *parser->at == '\\' && parser->at[1];
		const char *letter = is_escape ? strchr(letters, *++parser->at) : NULL;

		strbuf_putc(text, letter ? meanings[letter - letters] : *parser->at);
	}
	parser->at += !!*parser->at;
}

/* Passes whatever is left before one of @ends. Returns whether there was nothing. */
static bool skip_to(struct c_parser *parser, const char *ends)
{
	const char *start = peek(parser) ? parser->at : NULL;
	STRBUF(ignored);

	for (int depth = 0; *parser->at && (depth > 0 || !strchr(ends, *parser->at));) {
		depth += !!strchr("([{", *parser->at) - !!strchr(")]}", *parser->at);
		if (strchr("\"'", *parser->at))
			take_quoted(parser, &ignored);
		else
			parser->at++;
	}
	return !start || parser->at == start;
}

static struct c_value parse_until(struct c_parser *parser, const char *ends)
{
	struct c_value value = parse_choice(parser);

	return skip_to(parser, ends) ? value : unknown;
}

static struct c_values parse_list(struct c_parser *parser, const char *end)
{
	struct c_values values = {};

	while (peek(parser) && !(*end && accept(parser, end))) {
		vec_push(parser->arena, &values, parse_until(parser, (char[]){ ',', *end, '\0' }));
		accept(parser, ",");
	}
	return values;
}

static struct c_value parse_row(struct c_parser *parser)
{
	struct c_values items = parse_list(parser, "}");
	struct expression_list nodes = {};

	vec_for_each(item, &items)
		vec_push(parser->arena, &nodes, item.node);
	return (struct c_value){ .node = expression_of(parser->arena, EXPR_TABLE, nodes.count,
						       nodes.items) };
}

static struct c_value parse_number_literal(struct c_parser *parser)
{
	bool is_decimal = *parser->at != '0';
	uint64_t number = strtoull(parser->at, (char **)&parser->at, 0);
	const char *suffix = isalpha((unsigned char)*parser->at) ? take_name(parser) : "";
	bool is_unsigned = strpbrk(suffix, "uU");
	bool is_long =
		strpbrk(suffix, "lL") || number > (is_decimal && !is_unsigned ? INT_MAX : UINT_MAX);

	return (struct c_value){ .node = number_expression(parser->arena, (int64_t)number),
				 .size = is_long ? sizeof(long) : sizeof(int),
				 .is_signed =
					 !is_unsigned && number <= (is_long ? LONG_MAX : INT_MAX) };
}

static struct c_value field_value(struct c_parser *parser, const struct event_field *field)
{
	struct arena *arena = parser->arena;
	struct c_value value;

	if (!field)
		return unknown;
	value = (struct c_value){ .node = arena_new(arena, struct event_expression,
						    .op = EXPR_FIELD,
						    .number = field - parser->event->fields.items),
				  .size = field->step.size,
				  .is_signed = field->step.is_signed };
	if (field_is_string(field))
		return c_text(value.node);
	if (field->step.kind != TW_STEP_ARRAY)
		return value;
	value.size = field->step.element_size;
	value.node =
		expression(arena, EXPR_ARRAY, value.node, number_expression(arena, value.size));
	value.is_bytes = true;
	return value;
}

/* Such as jiffies, or where the kernel has put its pages' structures. It is read with the event. */
static struct c_value global_value(struct c_parser *parser, const char *name)
{
	struct probe_context *context = parser->event->context;
	size_t count;
	const struct kernel_symbol *symbol =
		image_find_symbol(kernel_image(context->kernel), name, &count);

	if (count != 1 || symbol_is_code(symbol) || (peek(parser) && strchr("[.", peek(parser))))
		return unknown;
	vec_for_each(field, &parser->event->fields)
		if (streq(field.name, name))
			return field_value(parser, &parser->event->fields.items[field_at]);
	vec_push(parser->arena, &parser->event->fields,
		 (struct event_field){
			 .name = name,
			 .type_name = "unsigned long",
			 .step = { .kind = TW_STEP_GLOBAL,
				   .size = sizeof(long),
				   .offset = address_of_symbol(context, symbol).from_anchor } });
	return field_value(parser, &vec_last(&parser->event->fields));
}

/* After a '('. Takes the type and the ')', if that is what follows. */
static struct ctype *take_type(struct c_parser *parser)
{
	size_t length = peek(parser) ? strspn(parser->at, NAME_LETTERS " *") : 0;
	const char *spelling = arena_strndup(parser->arena, parser->at, length),
		   *star = strchr(spelling, '*');
	struct ctype *type;

	if (parser->at[length] != ')' || !length || isdigit((unsigned char)*spelling) ||
	    (star && star[strspn(star, " *")]))
		return NULL;
	type = event_c_type(parser->event, spelling);
	parser->at += type ? length + 1 : 0;
	return type;
}

static struct c_value parse_sizeof(struct c_parser *parser)
{
	struct ctype *type = take_type(parser);
	const struct event_field *field;
	struct c_value value;

	if (type)
		return c_convert(parser->arena, c_int(parser->arena, (int64_t)type->size),
				 sizeof(long), false);
	field = accept(parser, "REC->") ? event_find_field(parser->event, take_name(parser)) : NULL;
	value = field ? c_int(parser->arena,
			      accept(parser, "[0]") ? field->step.element_size : field->step.size) :
			unknown;
	if (!skip_to(parser, ")"))
		value = unknown;
	accept(parser, ")");
	return c_convert(parser->arena, value, sizeof(long), false);
}

static struct c_value parse_named(struct c_parser *parser)
{
	const char *name = take_name(parser);
	struct c_values arguments;
	int64_t number;

	if (parser->expects_field) {
		parser->expects_field = false;
		return field_value(parser, event_find_field(parser->event, name));
	}
	if (streq(name, "REC"))
		return accept(parser, "->") ?
			       field_value(parser,
					   event_find_field(parser->event, take_name(parser))) :
			       unknown;
	if (!accept(parser, "(")) {
		if (streq(name, "true") || streq(name, "false"))
			return c_int(parser->arena, *name == 't');
		return event_enumerator(parser->event, name, &number) ?
			       (struct c_value){ .node = number_expression(parser->arena, number),
						 .size = number < INT_MIN || number > UINT_MAX ?
								 sizeof(long) :
								 sizeof(int),
						 .is_signed = number <= INT_MAX } :
			       global_value(parser, name);
	}
	if (streq(name, "sizeof"))
		return parse_sizeof(parser);
	parser->expects_field = starts_with(name, "__get_") || streq(name, "__print_dynamic_array");
	arguments = parse_list(parser, ")");
	parser->expects_field = false;
	return c_call(parser->event, name, &arguments);
}

static struct c_value cast(struct arena *arena, struct ctype *type, struct c_value value)
{
	struct ctype *target = type->kind == CTYPE_POINTER ? ctype_target(type) : NULL;

	if (!ctype_is_scalar(type))
		return unknown;
	if (target && value.is_bytes)
		return (struct c_value){ .node = value.node,
					 .size = MAX(target->size, 1),
					 .is_signed = target->is_signed,
					 .is_bytes = true };
	if (ends_with(type->name, "ool"))
		return c_unary(arena, '!', c_unary(arena, '!', value));
	value = c_convert(arena, value, type->size, type->is_signed);
	value.stride = !target ? 0 : target->kind == CTYPE_VOID ? 1 : target->size;
	return value;
}

static struct c_value parse_primary(struct c_parser *parser)
{
	char first = peek(parser);
	struct c_value value;
	struct ctype *type;
	STRBUF(text);

	if (isdigit((unsigned char)first))
		return parse_number_literal(parser);
	if (isalpha((unsigned char)first) || first == '_')
		return parse_named(parser);
	if (first == '\'') {
		take_quoted(parser, &text);
		return c_int(parser->arena, *strbuf_text(&text));
	}
	while (peek(parser) == '"')
		take_quoted(parser, &text);
	if (first == '"')
		return c_text(text_expression(parser->arena, strbuf_finish(&text, parser->arena)));
	if (accept(parser, "{"))
		return parse_row(parser);
	if (accept(parser, "(REC)->"))
		return field_value(parser, event_find_field(parser->event, take_name(parser)));
	if (!accept(parser, "("))
		return unknown;
	type = take_type(parser);
	if (type)
		return cast(parser->arena, type, parse_unary(parser));
	value = peek(parser) == '{' ? unknown : parse_choice(parser);
	if (!skip_to(parser, ")"))
		value = unknown;
	accept(parser, ")");
	return value;
}

static struct c_value parse_postfix(struct c_parser *parser)
{
	struct c_value value = parse_primary(parser);

	while (accept(parser, "[")) {
		value = c_element(parser->arena,
				  c_binary(parser->arena, "+", value, parse_until(parser, "]")));
		accept(parser, "]");
	}
	return value;
}

static struct c_value parse_unary(struct c_parser *parser)
{
	char op = peek(parser);
	struct c_value value;

	if (parser->depth == NESTING_MAX)
		return unknown;
	parser->depth++;
	if (op && strchr("!~-+*&", op)) {
		parser->at++;
		value = c_unary(parser->arena, op, parse_unary(parser));
	} else {
		value = parse_postfix(parser);
	}
	parser->depth--;
	return value;
}

static struct c_value parse_binary(struct c_parser *parser, int lowest)
{
	/* An operator comes before those that it starts with. */
	static const struct {
		const char *op;
		int precedence;
	} operators[] = {
		{ "||", 1 }, { "&&", 2 }, { "|", 3 },  { "^", 4 },  { "&", 5 },	 { "==", 6 },
		{ "!=", 6 }, { "<<", 8 }, { ">>", 8 }, { "<=", 7 }, { ">=", 7 }, { "<", 7 },
		{ ">", 7 },  { "+", 9 },  { "-", 9 },  { "*", 10 }, { "/", 10 }, { "%", 10 },
	};
	struct c_value value = parse_unary(parser);

	for (;;) {
		size_t i = 0;

		while (i < ARRAY_SIZE(operators) &&
		       !(peek(parser) && starts_with(parser->at, operators[i].op)))
			i++;
		if (i == ARRAY_SIZE(operators) || operators[i].precedence < lowest)
			return value;
		parser->at += strlen(operators[i].op);
		value = c_binary(parser->arena, operators[i].op, value,
				 parse_binary(parser, operators[i].precedence + 1));
	}
}

static struct c_value parse_choice(struct c_parser *parser)
{
	struct c_value condition = parse_binary(parser, 0), then, otherwise;

	if (parser->depth == NESTING_MAX || !accept(parser, "?"))
		return condition;
	parser->depth++;
	then = peek(parser) == ':' ? condition : parse_choice(parser);
	otherwise = accept(parser, ":") ? parse_choice(parser) : unknown;
	parser->depth--;
	return c_choose(parser->arena, condition, then, otherwise);
}

struct c_values c_parse_arguments(struct event *event, const char *text)
{
	return parse_list(
		&(struct c_parser){ .arena = event->context->arena, .event = event, .at = text },
		"");
}
