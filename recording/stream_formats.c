// SPDX-License-Identifier: GPL-2.0-or-later
/* The events that a module's metadata describes. */
#include "recording/stream.h"

static enum field_kind conversion_kind(char letter)
{
	return letter == 's'	     ? FIELD_STRING :
	       strchr("pxX", letter) ? FIELD_ADDRESS :
	       strchr("uo", letter)  ? FIELD_UNSIGNED :
				       FIELD_NUMBER;
}

static void add_argument(struct arena *arena, struct record_format *format, enum field_kind kind)
{
	vec_push(arena, &format->fields,
		 (struct field){ arena_printf(arena, "arg%u", format->fields.count + 1), kind });
}

static void name_arguments(struct arena *arena, struct record_format *format)
{
	struct tw_conversion conversion;

	format->is_plain = true;
	for (const char *at = format->text; (at = strchr(at, '%'));) {
		format->is_plain &= at[1] == 'd' || at[1] == 's';
		at = tw_format_parse(at + 1, &conversion);
		if (conversion.width == TW_FORMAT_STAR)
			add_argument(arena, format, FIELD_NUMBER);
		if (conversion.precision == TW_FORMAT_STAR)
			add_argument(arena, format, FIELD_NUMBER);
		if (conversion.letter != '%')
			add_argument(arena, format, conversion_kind(conversion.letter));
	}
}

/* The one whose number @parts start with; or NULL. */
static struct record_format *format_of(const struct record_formats *formats,
				       const struct strings *parts)
{
	int64_t number;

	if (parts->count < 2 || !parse_number(parts->items[0], &number) ||
	    (uint64_t)number >= formats->count)
		return NULL;
	return &formats->items[number];
}

static bool name_event(struct record_formats *formats, struct arena *arena, const char *description)
{
	struct strings parts = strings_split(arena, description, "\t");
	struct record_format *format = format_of(formats, &parts);

	if (!format || parts.count - 2 != format->fields.count)
		return false;
	format->name = parts.items[1];
	format->is_named = true;
	for (unsigned i = 0; i < format->fields.count; i++) {
		const char *part = parts.items[i + 2];

		if (strlen(part) < 3 || !strchr(format->types[i] == 's' ? "sk" : "duxc", part[0]))
			return false;
		format->fields.items[i] = (struct field){ part + 2, (enum field_kind)part[0] };
		format->has_stack |= part[0] == FIELD_STACK;
	}
	return true;
}

static void mark_places(struct record_format *format, const struct event_expression *expression,
			bool is_place)
{
	if (expression->op == EXPR_FIELD && is_place && format->types[expression->number] != 's')
		format->has_place = format->fields.items[expression->number].is_place = true;
	if (expression->op == EXPR_NOTATION)
		is_place = !strcasecmp(expression->operands.items[1]->text ?: "", "s");
	vec_for_each(operand, &expression->operands)
		mark_places(format, operand, is_place);
}

static struct event_expression *read_expression(struct arena *arena, struct record_format *format,
						const char *text)
{
	struct event_expression *expression = expression_read(arena, text, format->fields.count);

	if (expression)
		mark_places(format, expression, false);
	return expression;
}

/* What cannot be read, perhaps from a later release, leaves the event with its plain line. */
static void add_line(struct record_formats *formats, struct arena *arena, const char *description)
{
	struct strings parts = strings_split(arena, description, "\t");
	struct record_format *format = format_of(formats, &parts);
	struct event_line *line = arena_alloc(arena, sizeof(*line));
	const struct event_expression *text =
		format ? expression_read(arena, parts.items[1], 0) : NULL;

	if (!text || !text->text ||
	    tw_format_signature(text->text, line->types) != (int)parts.count - 2)
		return;
	line->format = text->text;
	for (unsigned i = 2; i < parts.count; i++) {
		vec_push(arena, &line->arguments, read_expression(arena, format, parts.items[i]));
		if (!vec_last(&line->arguments))
			return;
	}
	format->line = line;
	format->is_plain = false;
}

static void add_shown(struct record_formats *formats, struct arena *arena, const char *description)
{
	struct strings parts = strings_split(arena, description, "\t");
	struct record_format *format = format_of(formats, &parts);
	int64_t field;

	if (format && parts.count == 3 && parse_number(parts.items[1], &field) &&
	    (uint64_t)field < format->fields.count)
		format->fields.items[field].shown = read_expression(arena, format, parts.items[2]);
}

bool record_formats_init(struct record_formats *formats, struct arena *arena,
			 const struct metadata *metadata)
{
	struct strings texts = metadata_get_all(arena, metadata, "format");
	struct strings events = metadata_get_all(arena, metadata, "event");
	struct strings lines = metadata_get_all(arena, metadata, "line");
	struct strings shown = metadata_get_all(arena, metadata, "shown");

	*formats = (struct record_formats){};
	vec_for_each(text, &texts) {
		char types[TW_FORMAT_ARGS_MAX];
		int count = tw_format_signature(text, types);

		if (count < 0)
			return false;
		vec_push(arena, formats,
			 (struct record_format){
				 .text = text,
				 .types = arena_strndup(arena, types, count),
				 .name = arena_printf(arena, "printf_%u", text_at) });
		name_arguments(arena, &vec_last(formats));
	}
	vec_for_each(event, &events)
		if (!name_event(formats, arena, event))
			return false;
	vec_for_each(line, &lines)
		add_line(formats, arena, line);
	vec_for_each(field, &shown)
		add_shown(formats, arena, field);
	return true;
}
