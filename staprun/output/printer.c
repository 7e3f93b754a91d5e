// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/output/printer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/child.h"
#include "common/strbuf.h"
#include "recording/event_text.h"
#include "recording/stack_symbols.h"

#define WARNINGS_REMEMBERED 1000
#define PIECE_SIZE 4096
#define HELD_MAX (256U << 20)

static void write_lines(struct printer *printer, const char *text, size_t length)
{
	STRBUF(wrapped);

	if (!printer->tables.is_json) {
		output_file_write_lines(printer->file, text, length);
		return;
	}
	tables_wrap_text(text, length, printer->is_profile, &wrapped);
	output_file_write_lines(printer->file, strbuf_text(&wrapped), wrapped.length);
}

/* A piece at a time, since stacks make it far longer. Past a late one it waits, so that the rings need not. */
static void write_held(struct printer *printer, bool wait)
{
	struct strbuf *held = &printer->held;

	wait |= held->length - printer->held_at > HELD_MAX;
	while (printer->held_at < held->length) {
		const char *text = held->data + printer->held_at;
		size_t size = held->length - printer->held_at, taken;
		const char *newline = size > PIECE_SIZE ?
					      memchr(text + PIECE_SIZE, '\n', size - PIECE_SIZE) :
					      NULL;
		STRBUF(expanded);

		size = newline ? (size_t)(newline + 1 - text) : size;
		taken = stack_names_expand(printer->stacks, text, size, wait, &expanded);
		write_lines(printer, strbuf_text(&expanded), expanded.length);
		printer->held_at += taken;
		if (taken < size)
			return;
	}
	held->length = printer->held_at = 0;
}

static void write_out(struct printer *printer, const char *end)
{
	size_t left = printer->sink.at - end;

	if (printer->stacks)
		strbuf_add(&printer->held, printer->buffer, end - printer->buffer);
	else
		write_lines(printer, printer->buffer, end - printer->buffer);
	memmove(printer->buffer, end, left);
	printer->sink.at = printer->buffer + left;
	/* A full buffer with no newline may end inside a token. */
	if (printer->stacks && (end < printer->sink.end || end[-1] == '\n'))
		write_held(printer, false);
}

/* An unfinished line stays, so that it can start the next file whole. */
static void drain(struct tw_sink *sink)
{
	struct printer *printer = container_of(sink, struct printer, sink);
	const char *newline = memrchr(printer->buffer, '\n', sink->at - printer->buffer);

	write_out(printer, newline ? newline + 1 : sink->at);
}

void printer_init(struct printer *printer, struct output_file *file, bool hide_warnings)
{
	*printer = (struct printer){ .sink = { .at = printer->buffer,
					       .end = printer->buffer + sizeof(printer->buffer),
					       .drain = drain },
				     .file = file,
				     .hide_warnings = hide_warnings };
}

/* __WNOTHREAD leaves the -c command, which is the main thread's child, alone. */
static void reap_commands(struct printer *printer, int flags)
{
	while (printer->running_commands && waitpid(-1, NULL, flags | __WNOTHREAD) > 0)
		printer->running_commands--;
}

void printer_show_tables(struct printer *printer)
{
	/* A guest's output is a pipe, whatever it leads to. */
	bool is_terminal = isatty(printer->file->fd) ||
			   (printer->file->fd == STDOUT_FILENO && getenv("TAPWRIGHT_TERMINAL"));

	tables_init(&printer->tables, &printer->sink, is_terminal);
}

void printer_flush(struct printer *printer)
{
	tables_flush(&printer->tables);
	write_out(printer, printer->sink.at);
	reap_commands(printer, WNOHANG);
}

void printer_finish(struct printer *printer)
{
	tables_flush(&printer->tables);
	arena_deinit(&printer->tables.arena);
	profile_sums_print(&printer->sums, &printer->sink);
	write_out(printer, printer->sink.at);
	write_held(printer, true);
	strbuf_deinit(&printer->held);
	reap_commands(printer, 0);
	if (printer->repeated_warnings)
		complain("%lu repeated warning(s) were not shown; -v here, or stap -vv, shows them",
			 printer->repeated_warnings);
	printer->repeated_warnings = 0;
	printer->warnings = (struct table){};
	arena_deinit(&printer->arena);
	arena_deinit(&printer->scratch);
	stack_symbols_close(printer->symbols);
	printer->symbols = NULL;
}

static void run_command(struct printer *printer, const struct record *record)
{
	STRBUF(command);

	strbuf_add(&command, record->bytes, record->size);
	printer->running_commands += child_start(
		&(struct child){ (const char *[]){ "/bin/sh", "-c", command.data, NULL } });
}

static bool should_warn(struct printer *printer, const struct record *record)
{
	STRBUF(text);

	if (printer->hide_warnings || printer->repeats_warnings)
		return !printer->hide_warnings;
	strbuf_printf(&text, "%.*s", (int)record->size, record->bytes);
	if (table_get(&printer->warnings, strbuf_text(&text))) {
		printer->repeated_warnings++;
		return false;
	}
	if (printer->warnings.count < WARNINGS_REMEMBERED)
		table_put(&printer->arena, &printer->warnings,
			  strbuf_finish(&text, &printer->arena), printer);
	return true;
}

static void pass_on_message(struct printer *printer, const struct record *record)
{
	int length = (int)record->size - (record->size && record->bytes[record->size - 1] == '\n');

	if (record->code == TW_RECORD_COMMAND)
		run_command(printer, record);
	else if (record->code == TW_RECORD_ERROR ||
		 (record->code == TW_RECORD_WARNING && should_warn(printer, record)))
		fprintf(stderr, printer->coloured ? "\033[1;31m%s:\033[0m %.*s\n" : "%s: %.*s\n",
			record->code == TW_RECORD_ERROR ? "ERROR" : "WARNING", length,
			record->bytes);
}

static void take_message(struct printer *printer, const struct record *record)
{
	STRBUF(text);

	if (!printer->stacks || record->code > TW_RECORD_COMMAND) {
		pass_on_message(printer, record);
		return;
	}
	stack_names_expand(printer->stacks, record->bytes, record->size, true, &text);
	pass_on_message(printer, &(struct record){ .code = record->code,
						   .bytes = strbuf_text(&text),
						   .size = text.length });
}

static const char *name_place(const struct text_maker *maker, uint64_t address)
{
	return maker->symbols ? stack_symbols_place(maker->symbols, maker->scratch, address) : NULL;
}

void printer_take(struct printer *printer, const struct record *record, uint64_t time)
{
	if (printer->tables.sink && tables_take(&printer->tables, record, time))
		return;
	if (printer->is_profile) {
		if (profile_sums_take(&printer->sums, printer->stacks, record))
			return;
		profile_sums_print(&printer->sums, &printer->sink);
	}
	if (record->code >= TW_RECORD_FORMAT) {
		if (record->format->has_place && !printer->symbols)
			printer->symbols = stack_symbols_open();
		record_write_line(&printer->sink, record,
				  &(struct text_maker){ .scratch = &printer->scratch,
							.name_place = name_place,
							.symbols = printer->symbols });
		return;
	}
	if (record->code == TW_RECORD_TEXT) {
		tw_sink_write(&printer->sink, record->bytes, (long)record->size);
		return;
	}
	if (record->code == TW_RECORD_LOST)
		return;
	printer_flush(printer);
	take_message(printer, record);
}
