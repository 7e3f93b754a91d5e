// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/output/tables.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "recording/convert/escape.h"
#include "runtime/shared/escape.h"

#define NS_PER_SECOND 1000000000
#define CLEAR_SCREEN "\033[H\033[2J"
#define OBJECT_START "{\"event\":"
#define CELLS_HELD_MAX 100000
#define NUMBER_WIDTH 7

/* Rows that come as they happen cannot wait for the widest. */
static const struct {
	const char *name;
	unsigned width;
} usual_widths[] = {
	{ "comm", 16 }, { "container", 12 }, { "error", 7 }, { "local", 21 }, { "remote", 21 }
};

void tables_init(struct tables *tables, struct tw_sink *sink, bool is_terminal)
{
	struct timespec real, monotonic;

	clock_gettime(CLOCK_REALTIME, &real);
	clock_gettime(CLOCK_MONOTONIC, &monotonic);
	*tables =
		(struct tables){ .sink = sink,
				 .is_terminal = is_terminal,
				 .clock_offset = (real.tv_sec - monotonic.tv_sec) * NS_PER_SECOND +
						 real.tv_nsec - monotonic.tv_nsec };
}

static void put(struct tables *tables, const char *text)
{
	tw_sink_write(tables->sink, text, (long)strlen(text));
}

static const char *time_of_day(struct tables *tables, uint64_t time)
{
	int64_t real = (int64_t)time + tables->clock_offset;
	struct tm local;

	localtime_r(&(time_t){ real / NS_PER_SECOND }, &local);
	return arena_printf(&tables->arena, "%02d:%02d:%02d.%03d", local.tm_hour, local.tm_min,
			    local.tm_sec, (int)(real % NS_PER_SECOND / 1000000));
}

static bool is_text(struct field field)
{
	return field.kind == FIELD_STRING || field.kind == FIELD_STACK;
}

static bool is_shown(const struct tables *tables, struct field field)
{
	return tables->shows_container || !streq(field.name, "container");
}

static bool is_column(const struct tables *tables, struct field field)
{
	return field.kind != FIELD_STACK && is_shown(tables, field);
}

static const char *value_of(struct tables *tables, struct field field, union tw_value value)
{
	STRBUF(text);

	if (!is_text(field))
		return arena_printf(&tables->arena,
				    field.kind == FIELD_ADDRESS	 ? "0x%lx" :
				    field.kind == FIELD_UNSIGNED ? "%lu" :
								   "%ld",
				    value.number);
	if (!tables->stacks)
		return value.string;
	stack_names_expand(tables->stacks, value.string, strlen(value.string), true, &text);
	return strbuf_finish(&text, &tables->arena);
}

/* Names from the traced system must not break a line, or speak to the terminal. */
static const char *as_cell(struct arena *arena, const char *value)
{
	STRBUF(printable);
	STRBUF(text);

	for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
		char escaped[TW_ESCAPE_MAX] = { (char)*at };

		strbuf_add(&printable, escaped,
			   iscntrl(*at) ? tw_escape_byte(escaped, *at, '"') : 1);
	}
	add_as_utf8(&text, strbuf_text(&printable), printable.length);
	return *value ? strbuf_finish(&text, arena) : "-";
}

static void write_stack(struct tables *tables, struct field field, const char *stack)
{
	struct strings frames = strings_split(&tables->arena, stack, ";");

	if (!streq(field.name, "stack"))
		put(tables, arena_printf(&tables->arena, "  %s:\n",
					 replace_all(&tables->arena, field.name, "_", " ")));
	while (frames.count--)
		put(tables, arena_printf(&tables->arena, "    %s\n", frames.items[frames.count]));
}

/* The first cell is the time. The stacks come below, innermost frame first. */
static void write_row(struct tables *tables, const char *const *cells, bool is_header)
{
	STRBUF(line);

	if (!tables->is_report)
		strbuf_printf(&line, "%-*s  ", tables->widths[0], cells[0]);
	vec_for_each(field, &tables->format->fields)
		if (is_column(tables, field))
			strbuf_printf(&line, is_text(field) ? "%-*s  " : "%*s  ",
				      tables->widths[field_at + 1], cells[field_at + 1]);
	while (line.length && line.data[line.length - 1] == ' ')
		line.length--;
	strbuf_putc(&line, '\n');
	put(tables, line.data);
	vec_for_each(field, &tables->format->fields)
		if (field.kind == FIELD_STACK && !is_header)
			write_stack(tables, field, cells[field_at + 1]);
}

static void write_header(struct tables *tables)
{
	struct strings names = {};

	vec_push(&tables->arena, &names, "TIME");
	vec_for_each(field, &tables->format->fields) {
		char *name = arena_strdup(&tables->arena, field.name);

		for (char *at = name; *at; at++)
			*at = (char)toupper((unsigned char)*at);
		vec_push(&tables->arena, &names, name);
	}
	write_row(tables, names.items, true);
	tables->has_header = true;
}

void tables_flush(struct tables *tables)
{
	if (tables->cells.count && !tables->has_header)
		write_header(tables);
	for (unsigned i = 0; i < tables->cells.count; i += tables->format->fields.count + 1)
		write_row(tables, tables->cells.items + i, false);
	tables->cells = (struct strings){};
	arena_clear(&tables->arena);
}

static void end_table(struct tables *tables)
{
	tables_flush(tables);
	tables->format = NULL;
}

static void begin_table(struct tables *tables, const struct record_format *format)
{
	bool follows_another = tables->format;

	end_table(tables);
	put(tables, follows_another ? "\n" : "");
	tables->format = format;
	tables->has_header = false;
	tables->widths[0] = 0;
	vec_for_each(field, &format->fields) {
		unsigned *width = &tables->widths[field_at + 1];

		*width = MAX(strlen(field.name), is_text(field) ? 0 : NUMBER_WIDTH);
		for (size_t i = 0; i < ARRAY_SIZE(usual_widths) && !tables->is_report; i++)
			if (streq(field.name, usual_widths[i].name))
				*width = usual_widths[i].width;
	}
}

static void add_cell(struct tables *tables, unsigned column, const char *cell)
{
	tables->widths[column] = MAX(tables->widths[column], strlen(cell));
	vec_push(&tables->arena, &tables->cells, cell);
}

static void add_row(struct tables *tables, const struct record *record, uint64_t time)
{
	if (record->format != tables->format)
		begin_table(tables, record->format);
	if (tables->cells.count > CELLS_HELD_MAX)
		tables_flush(tables);
	add_cell(tables, 0, tables->is_report ? "" : time_of_day(tables, time));
	vec_for_each(field, &record->format->fields)
		add_cell(tables, field_at + 1,
			 as_cell(&tables->arena,
				 value_of(tables, field, record->arguments[field_at])));
}

struct memory_file {
	FILE *out;
	char *data;
	size_t size;
};

static FILE *memory_file_open(struct memory_file *file)
{
	file->out = open_memstream(&file->data, &file->size);
	if (!file->out)
		exit(!complain("out of memory"));
	return file->out;
}

static void memory_file_close(struct memory_file *file, struct strbuf *to)
{
	fclose(file->out);
	strbuf_add(to, file->data, file->size);
	free(file->data);
}

static void write_object(struct tables *tables, const struct record *record, uint64_t time)
{
	int64_t real = (int64_t)time + tables->clock_offset;
	struct memory_file file;
	FILE *out = memory_file_open(&file);
	STRBUF(line);

	fputs(OBJECT_START, out);
	write_json_text(out, record->format->name);
	fprintf(out, ",\"time\":%" PRId64 ".%06d", real / NS_PER_SECOND,
		(int)(real % NS_PER_SECOND / 1000));
	vec_for_each(field, &record->format->fields) {
		const char *value = value_of(tables, field, record->arguments[field_at]);

		if (!is_shown(tables, field))
			continue;
		putc(',', out);
		write_json_text(out, field.name);
		putc(':', out);
		if (is_text(field) || field.kind == FIELD_ADDRESS)
			write_json_text(out, value);
		else
			fputs(value, out);
	}
	fputs("}\n", out);
	memory_file_close(&file, &line);
	put(tables, line.data);
	arena_clear(&tables->arena);
}

void tables_wrap_text(const char *text, size_t length, bool is_profile, struct strbuf *wrapped)
{
	struct memory_file file;
	FILE *out = memory_file_open(&file);

	for (const char *end = text + length, *line_end; text < end; text = line_end + 1) {
		const char *space;

		line_end = memchr(text, '\n', end - text) ?: end;
		space = memrchr(text, ' ', line_end - text);
		if (!strncmp(text, OBJECT_START, MIN(strlen(OBJECT_START), (size_t)(end - text)))) {
			fprintf(out, "%.*s\n", (int)(line_end - text), text);
		} else if (is_profile && space) {
			fputs(OBJECT_START "\"stack\",\"stack\":", out);
			write_json_string(out, text, space - text);
			fprintf(out, ",\"weight\":%ld}\n", strtol(space, NULL, 10));
		} else if (line_end > text) {
			fputs(OBJECT_START "\"text\",\"text\":", out);
			write_json_string(out, text, line_end - text);
			fputs("}\n", out);
		}
	}
	memory_file_close(&file, wrapped);
}

static bool setting(const struct record *record, const char *name)
{
	vec_for_each(field, &record->format->fields)
		if (streq(field.name, name))
			return record->arguments[field_at].number;
	return false;
}

/* Only once it has something to say, so that an empty one leaves the last on the screen. */
static void begin_report(struct tables *tables)
{
	if (tables->has_interval && !tables->is_json)
		put(tables,
		    arena_printf(&tables->arena, "%s%.8s\n", tables->redraws ? CLEAR_SCREEN : "\n",
				 time_of_day(tables, tables->report_time)));
	tables->report_time = 0;
}

bool tables_take(struct tables *tables, const struct record *record, uint64_t time)
{
	bool is_event = record->code >= TW_RECORD_FORMAT && record->format->is_named;

	if (is_event && streq(record->format->name, "tool.style")) {
		tables->is_json = setting(record, "json");
		tables->shows_container = setting(record, "container");
		tables->redraws = setting(record, "redraws") && tables->is_terminal;
		tables->has_interval = setting(record, "interval");
		return true;
	}
	if (is_event && streq(record->format->name, "tool.report")) {
		end_table(tables);
		tables->is_report = true;
		tables->report_time = time;
		return true;
	}
	if (record->code < TW_RECORD_FORMAT && record->code != TW_RECORD_TEXT) {
		tables_flush(tables);
		return false;
	}
	if (tables->report_time)
		begin_report(tables);
	if (!is_event)
		end_table(tables);
	else if (tables->is_json)
		write_object(tables, record, time);
	else
		add_row(tables, record, time);
	return is_event;
}
