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

static bool name_event(struct record_formats *formats, struct arena *arena, const char *description)
{
	struct strings parts = strings_split(arena, description, "\t");
	struct record_format *format;
	int64_t number;

	if (parts.count < 2 || !parse_number(parts.items[0], &number) ||
	    (uint64_t)number >= formats->count ||
	    parts.count - 2 != formats->items[number].fields.count)
		return false;
	format = &formats->items[number];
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

bool record_formats_init(struct record_formats *formats, struct arena *arena,
			 const struct metadata *metadata)
{
	struct strings texts = metadata_get_all(arena, metadata, "format");
	struct strings events = metadata_get_all(arena, metadata, "event");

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
	return true;
}
