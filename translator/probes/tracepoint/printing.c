// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/printing.h"

#include <ctype.h>
#include <stdlib.h>

#include "probes/tracepoint/c_parser.h"
#include "runtime/shared/format.h"

#define SEVERAL_FIELDS (-2)
#define NO_FIELD (-1)

/* A conversion of ours, and the text before it. */
struct piece {
	const char *before, *conversion;
	struct expression_list arguments; /* for each '*', and then the value; any may be NULL */
};

struct pieces VEC_OF(struct piece);

struct translation {
	struct arena *arena;
	struct c_values values;
	unsigned next;
};

static struct c_value next_value(struct translation *from)
{
	return from->next < from->values.count ? from->values.items[from->next++] :
						 (struct c_value){};
}

static struct event_expression *next_number(struct translation *from, unsigned size, bool is_signed)
{
	return c_convert(from->arena, next_value(from), size, is_signed).node;
}

/* In %ph and %pb, the width is how many bytes or bits there are. */
static void translate_run(struct translation *from, struct piece *piece, const char *width,
			  const char *notation)
{
	struct arena *arena = from->arena;
	struct event_expression *count =
		piece->arguments.count ? piece->arguments.items[0] :
					 number_expression(arena, strtol(width, NULL, 10) ?: 1);
	struct c_value bytes = next_value(from);

	if (*notation == 'b')
		count = expression(arena, EXPR_DIVIDE,
				   expression(arena, EXPR_ADD, count, number_expression(arena, 7)),
				   number_expression(arena, 8));
	piece->conversion = "%s";
	piece->arguments.count = 0;
	vec_push(
		arena, &piece->arguments,
		expression(arena, EXPR_NOTATION,
			   expression(arena, EXPR_FIRST, bytes.is_bytes ? bytes.node : NULL, count),
			   text_expression(arena, notation)));
}

static void translate_pointer(struct translation *from, struct piece *piece, const char *options,
			      const char *notation)
{
	struct arena *arena = from->arena;
	bool takes_bytes = *notation && strchr("IiMmUa", *notation);
	struct c_value value;

	if (*notation == 'h' || *notation == 'b') {
		translate_run(from, piece, options, notation);
		return;
	}
	value = next_value(from);
	if (value.is_bytes != takes_bytes || !strchr("IiMmUasSexK", *notation))
		value.node = NULL;
	if (*notation == 'a') {
		piece->conversion = "0x%016x";
		value.node = expression(arena, EXPR_WORD, value.node,
					number_expression(arena, sizeof(long)));
	} else if (strchr("xK", *notation)) {
		piece->conversion = arena_printf(arena, "%%%sx", *options ? options : "016");
	} else {
		piece->conversion = arena_printf(arena, "%%%ss", options);
		value.node = expression(
			arena, EXPR_NOTATION, value.node,
			text_expression(arena, strchr("sS", *notation) ?
						       arena_strndup(arena, notation, 1) :
						       notation));
	}
	vec_push(arena, &piece->arguments, value.node);
}

/* @at follows a '%'. Returns what follows the conversion. */
static const char *translate_conversion(struct translation *from, const char *at,
					struct piece *piece)
{
	struct arena *arena = from->arena;
	const char *options = arena_strndup(arena, at, strspn(at, "-+ #0123456789.*")), *end;
	unsigned size = sizeof(int);

	for (const char *star = options; (star = strchr(star, '*')); star++)
		vec_push(arena, &piece->arguments, next_number(from, sizeof(int), true));
	for (at += strlen(options); *at && strchr("hlLzt", *at); at++)
		size = *at == 'h' ? MAX(size / 2, 1) : sizeof(long);
	piece->conversion = arena_printf(arena, "%%%s%c", options, *at);
	if (*at == 'p') {
		for (end = at + 1; isalnum((unsigned char)*end);)
			end++;
		translate_pointer(from, piece, options, arena_strndup(arena, at + 1, end - at - 1));
		return end;
	}
	if (*at == 's') {
		piece->conversion = arena_printf(arena, "%%%ss", options + strspn(options, "0"));
		vec_push(arena, &piece->arguments, next_value(from).node);
	} else {
		vec_push(arena, &piece->arguments,
			 *at && strchr("diuxXoc", *at) ?
				 next_number(from, size, *at == 'd' || *at == 'i') :
				 NULL);
	}
	return at + !!*at;
}

/* The last piece has only text. There are none if the format is no string. */
static struct pieces translate(struct event *event, const char *print_format)
{
	struct translation from = { .arena = event->context->arena,
				    .values = c_parse_arguments(event, print_format) };
	struct c_value format = next_value(&from);
	const char *at = format.node ? format.node->text : NULL;
	struct pieces pieces = {};

	while (at) {
		struct piece piece = { .conversion = "" };
		const char *percent = strchr(at, '%');

		while (percent && percent[1] == '%')
			percent = strchr(percent + 2, '%');
		piece.before = percent ? arena_strndup(from.arena, at, percent - at) : at;
		at = percent ? translate_conversion(&from, percent + 1, &piece) : NULL;
		vec_push(from.arena, &pieces, piece);
	}
	return pieces;
}

static bool prints_text(const struct piece *piece)
{
	return ends_with(piece->conversion, "s") && vec_last(&piece->arguments);
}

static void mark_strings(struct event *event, const struct event_expression *printed)
{
	bool is_array = printed->op == EXPR_ARRAY;
	struct event_field *field;

	if (printed->op == EXPR_CHOOSE) {
		mark_strings(event, printed->operands.items[1]);
		mark_strings(event, printed->operands.items[2]);
	}
	if (is_array)
		printed = printed->operands.items[0];
	field = printed->op == EXPR_FIELD ? &event->fields.items[printed->number] : NULL;
	if (field && is_array)
		field->step.kind = TW_STEP_TEXT;
	else if (field && field->step.kind == TW_STEP_NUMBER && field->step.size == sizeof(long))
		field->step.kind = TW_STEP_POINTED_TEXT;
}

static int only_field(const struct event_expression *expression, int found)
{
	if (expression->op == EXPR_FIELD)
		return found == NO_FIELD || found == expression->number ? (int)expression->number :
									  SEVERAL_FIELDS;
	vec_for_each(operand, &expression->operands)
		found = only_field(operand, found);
	return found;
}

static void find_field_texts(struct event *event, const struct pieces *pieces)
{
	const struct event_field *last = NULL;

	vec_for_each(piece, pieces) {
		struct event_expression *text =
			prints_text(&piece) ? vec_last(&piece.arguments) : NULL;
		int position = text ? only_field(text, NO_FIELD) : NO_FIELD;
		struct event_field *field = position >= 0 ? &event->fields.items[position] : NULL;

		if (field && field == last && !*piece.before)
			field->shown = expression(event->context->arena, EXPR_JOIN,
						  (struct event_expression *)field->shown, text);
		else if (field && !field->shown && !field_is_string(field))
			field->shown = text;
		else
			field = NULL;
		last = field;
	}
}

static void join_pieces(struct event *event, const struct pieces *pieces)
{
	struct arena *arena = event->context->arena;
	struct expression_list arguments = {};
	STRBUF(format);

	vec_for_each(piece, pieces) {
		strbuf_printf(&format, "%s%s", piece.before, piece.conversion);
		vec_extend(arena, &arguments, &piece.arguments);
	}
	if (!pieces->count || vec_contains(&arguments, NULL) ||
	    arguments.count > TW_FORMAT_ARGS_MAX)
		return;
	while (format.length && format.data[format.length - 1] == '\n')
		format.data[--format.length] = '\0';
	event->format = strbuf_finish(&format, arena);
	event->arguments = arguments;
}

/* Arrays of char that the format takes no bytes from are strings too. */
static void mark_unprinted_strings(struct event *event, const char *print_format)
{
	struct arena *arena = event->context->arena;

	vec_for_each(field, &event->fields)
		if (field.step.kind == TW_STEP_ARRAY && streq(field.type_name, "char") &&
		    !strstr(print_format, arena_printf(arena, "REC->%s", field.name)) &&
		    !strstr(print_format, arena_printf(arena, "_array(%s)", field.name)) &&
		    !strstr(print_format, arena_printf(arena, "addr(%s)", field.name)))
			event->fields.items[field_at].step.kind = TW_STEP_TEXT;
}

void event_read_printing(struct event *event, const char *print_format)
{
	struct pieces pieces = translate(event, print_format);

	vec_for_each(piece, &pieces)
		if (prints_text(&piece))
			mark_strings(event, vec_last(&piece.arguments));
	mark_unprinted_strings(event, print_format);
	pieces = translate(event, print_format);
	find_field_texts(event, &pieces);
	join_pieces(event, &pieces);
}
