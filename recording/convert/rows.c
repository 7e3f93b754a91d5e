// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/rows.h"

#include <ctype.h>
#include <stdlib.h>

#include "recording/convert/escape.h"

/* In the order of their codes, from TW_RECORD_LOST. */
static const char *const built_in_names[] = { "stap_lost", "stap_text", "stap_warning",
					      "stap_error", "stap_command" };

const char *unique_name(struct arena *arena, struct table *taken, const char *name)
{
	for (unsigned number = 1;; number++) {
		const char *tried = number > 1 ? arena_printf(arena, "%s_%u", name, number) : name;
		char *key = arena_strdup(arena, tried);

		for (char *at = key; *at; at++)
			*at = (char)tolower((unsigned char)*at);
		if (!table_get(taken, key)) {
			table_put(arena, taken, key, tried);
			return tried;
		}
	}
}

static const char *as_utf8(struct arena *arena, const char *text)
{
	struct strbuf clean = {};

	add_as_utf8(&clean, text, strlen(text));
	return strbuf_finish(&clean, arena);
}

static struct record_format type_of(struct arena *arena, const struct record_format *format)
{
	struct record_format type = { .text = format->text,
				      .types = format->types,
				      .name = as_utf8(arena, format->name),
				      .line = format->line,
				      .is_named = format->is_named,
				      .has_stack = format->has_stack };
	struct table taken = {};

	vec_for_each(field, &format->fields) {
		vec_push(arena, &type.fields,
			 (struct field){ as_utf8(arena, field.name), field.kind });
		unique_name(arena, &taken, field.name);
	}
	vec_for_each(field, &format->fields) {
		if (field.kind != FIELD_STACK && !field.shown)
			continue;
		field.name = arena_printf(arena, "%s_%s", type.fields.items[field_at].name,
					  field.kind == FIELD_STACK ? "symbols" : "text");
		vec_push(arena, &type.fields,
			 (struct field){ unique_name(arena, &taken, field.name), FIELD_STRING });
	}
	return type;
}

struct rows *rows_open(struct conversion *conversion)
{
	struct arena *arena = conversion->arena;
	struct rows *rows = arena_alloc(arena, sizeof(*rows));

	rows->conversion = conversion;
	vec_for_each(format, &conversion->recording.formats)
		vec_push(arena, &rows->types, type_of(arena, &format));
	for (size_t i = 0; i < ARRAY_SIZE(built_in_names); i++) {
		vec_push(arena, &rows->types,
			 (struct record_format){ .name = built_in_names[i], .is_named = true });
		vec_push(arena, &vec_last(&rows->types).fields,
			 (struct field){ i ? "text" : "count", i ? FIELD_STRING : FIELD_UNSIGNED });
	}
	return rows;
}

void rows_close(struct rows **rows)
{
	for (size_t i = 0; i < ARRAY_SIZE((*rows)->texts); i++)
		strbuf_deinit(&(*rows)->texts[i]);
	frames_deinit(&(*rows)->frames);
}

static void set_text(struct rows *rows, unsigned field, const char *text, size_t length)
{
	rows->texts[field].length = 0;
	add_as_utf8(&rows->texts[field], text, length);
	rows->values[field].string = strbuf_text(&rows->texts[field]);
}

static void set_symbols(struct rows *rows, unsigned field, unsigned argument)
{
	STRBUF(joined);

	rows->frames.count = 0;
	frames_add_stack(&rows->frames, &rows->conversion->recording, &rows->event, argument);
	for (unsigned i = 0; i < rows->frames.count; i++)
		strbuf_printf(&joined, "%s%s", i ? ";" : "", frames_name(&rows->frames, i));
	set_text(rows, field, strbuf_text(&joined), joined.length);
}

static void set_shown(struct rows *rows, unsigned field, const struct field *source)
{
	const char *text = record_field_text(rows->event.record, source, &rows->event.text_maker);

	set_text(rows, field, text, strlen(text));
}

bool rows_next(struct rows *rows)
{
	const struct record *record;
	unsigned extra;

	if (!conversion_next(rows->conversion, &rows->event))
		return false;
	record = rows->event.record;
	rows->type_number =
		record->code >= TW_RECORD_FORMAT ?
			record->code - TW_RECORD_FORMAT :
			rows->conversion->recording.formats.count + record->code - TW_RECORD_LOST;
	rows->type = &rows->types.items[rows->type_number];
	if (record->code == TW_RECORD_LOST)
		rows->values[0].number = (long)record->size;
	else if (record->code < TW_RECORD_FORMAT)
		set_text(rows, 0, record->bytes, record->size);
	if (record->code < TW_RECORD_FORMAT)
		return true;
	extra = record->format->fields.count;
	vec_for_each(field, &record->format->fields) {
		union tw_value value = record->arguments[field_at];

		rows->values[field_at] = value;
		if (field_is_text(field))
			set_text(rows, field_at, value.string, strlen(value.string));
		if (field.kind == FIELD_STACK && !rows->skips_symbols)
			set_symbols(rows, extra, field_at);
		else if (field.kind != FIELD_STACK && field.shown)
			set_shown(rows, extra, &field);
		extra += field.kind == FIELD_STACK || field.shown;
	}
	return true;
}

int find_field(const struct record_format *type, const char *names, bool is_text)
{
	for (size_t length; (length = strcspn(names, " ")); names += length + !!names[length])
		vec_for_each(field, &type->fields)
			if (field_is_text(field) == is_text && strlen(field.name) == length &&
			    !memcmp(field.name, names, length))
				return (int)field_at;
	return -1;
}

void write_json_fields(FILE *out, const struct rows *rows, bool addresses_as_text)
{
	putc_unlocked('{', out);
	vec_for_each(field, &rows->type->fields) {
		union tw_value value = rows->values[field_at];

		if (field_at)
			putc_unlocked(',', out);
		write_json_text(out, field.name);
		putc_unlocked(':', out);
		if (field_is_text(field))
			write_json_text(out, value.string);
		else if (field.kind == FIELD_ADDRESS && addresses_as_text)
			fprintf(out, "\"0x%lx\"", value.number);
		else if (field.kind == FIELD_ADDRESS || field.kind == FIELD_UNSIGNED)
			fprintf(out, "%lu", value.number);
		else
			fprintf(out, "%ld", value.number);
	}
	putc_unlocked('}', out);
}
