// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/diagnostics.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/strbuf.h"

#define ERRORS_SHOWN 20
#define MACROS_SHOWN 8
#define LINE_SHOWN 160 /* bytes on each side of the caret */
#define SUGGESTIONS 5
#define SUGGESTED_NAME_MAX 96

static void record(struct diagnostics *diag, enum severity severity, const struct token *token,
		   const char *format, va_list args)
{
	vec_push(diag->arena, &diag->pending,
		 (struct diagnostic){ severity, token, arena_vprintf(diag->arena, format, args) });
	diag->errors += severity == SEVERITY_ERROR;
}

bool diag_error(struct diagnostics *diag, const struct token *token, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	record(diag, SEVERITY_ERROR, token, format, args);
	va_end(args);
	return false;
}

void diag_warning(struct diagnostics *diag, const struct token *token, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	record(diag, SEVERITY_WARNING, token, format, args);
	va_end(args);
}

void diag_remark(struct diagnostics *diag, const struct token *token, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	record(diag, SEVERITY_REMARK, token, format, args);
	va_end(args);
}

void diag_note(struct diagnostics *diag, const struct token *token, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	record(diag, SEVERITY_NOTE, token, format, args);
	va_end(args);
}

/* Edits that turn @a into @b, with a swap of neighbours as one. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows[3][SUGGESTED_NAME_MAX + 1] = {}, a_length = strlen(a), b_length = strlen(b);

	for (size_t i = 0; i <= a_length; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *before = rows[(i + 1) % 3];

		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
				     above[j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], before[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

struct strings closest_names(struct arena *arena, const char *name,
			     const struct strings *candidates)
{
	size_t length = strlen(name), best = MIN(1 + length / 4, 4);
	struct strings closest = {};

	vec_for_each(candidate, candidates) {
		size_t other = strlen(candidate), distance;

		if (MAX(length, other) > SUGGESTED_NAME_MAX ||
		    MAX(length, other) - MIN(length, other) > best)
			continue;
		distance = edit_distance(name, candidate);
		if (!distance || distance > best || distance >= length)
			continue;
		if (distance < best)
			closest = (struct strings){};
		best = distance;
		if (closest.count < SUGGESTIONS && !strings_contain(&closest, candidate))
			vec_push(arena, &closest, candidate);
	}
	return closest;
}

void diag_suggest(struct diagnostics *diag, const char *name, const struct strings *candidates)
{
	struct strings closest = closest_names(diag->arena, name, candidates);

	if (closest.count)
		diag_note(diag, NULL, "did you mean '%s'?",
			  strings_join(diag->arena, &closest, "' or '"));
}

const struct diagnostic *diag_error_since(const struct diagnostics *diag, unsigned mark)
{
	for (unsigned i = mark; i < diag->pending.count; i++)
		if (diag->pending.items[i].severity == SEVERITY_ERROR)
			return &diag->pending.items[i];
	return NULL;
}

void diag_drop_since(struct diagnostics *diag, unsigned mark)
{
	while (diag->pending.count > mark)
		diag->errors -=
			diag->pending.items[--diag->pending.count].severity == SEVERITY_ERROR;
}

const char *token_place(struct arena *arena, const struct token *token)
{
	return arena_printf(arena, "%s:%u:%u", token->source->name, token->line, token->column);
}

static void print_painted(const struct diagnostics *diag, enum paint paint, const char *text)
{
	const char *code = diag->palette.codes[paint];

	if (code)
		fprintf(stderr, "\033[%sm%s\033[0m", code, text);
	else
		fputs(text, stderr);
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static void print_source_line(const struct diagnostics *diag, const struct token *token)
{
	const char *text = token->source->text, *at = text + token->offset, *start = at, *end = at;
	char *shown;

	while (start > text && start[-1] != '\n' &&
	       (at - start < LINE_SHOWN || continues_character(*start)))
		start--;
	while (*end && *end != '\n' && *end != '\r' &&
	       (end - at < LINE_SHOWN || continues_character(*end)))
		end++;
	if (start == text && starts_with(text, BYTE_ORDER_MARK) && at > start)
		start += 3;
	fprintf(stderr, "%5u | ", token->line);
	shown = arena_strndup(diag->arena, start, end - start);
	for (char *byte = shown; *byte; byte++)
		if ((unsigned char)*byte < ' ' && *byte != '\t')
			*byte = '?';
	print_painted(diag, PAINT_SOURCE, shown);
	fputs("\n      | ", stderr);
	for (const char *byte = start; byte < at; byte++)
		if (!continues_character(*byte))
			fputc(*byte == '\t' ? '\t' : ' ', stderr);
	print_painted(diag, PAINT_CARET, "^");
	fputc('\n', stderr);
}

static void print_one(struct diagnostics *diag, enum severity severity, const struct token *token,
		      const char *message)
{
	static const struct {
		const char *label;
		enum paint paint;
	} kinds[] = {
		[SEVERITY_NOTE] = { "note:", PAINT_NOTE },
		[SEVERITY_REMARK] = { "warning:", PAINT_WARNING },
		[SEVERITY_WARNING] = { "warning:", PAINT_WARNING },
		[SEVERITY_ERROR] = { "error:", PAINT_ERROR },
	};

	print_painted(diag, PAINT_PLACE, token ? token_place(diag->arena, token) : "stap");
	fputs(": ", stderr);
	print_painted(diag, kinds[severity].paint, kinds[severity].label);
	fprintf(stderr, " %s\n", message);
	if (token)
		print_source_line(diag, token);
}

static void print_with_macros(struct diagnostics *diag, const struct diagnostic *item)
{
	const struct token *use = item->token ? item->token->expanded_from : NULL;

	print_one(diag, item->severity, item->token, item->message);
	for (int shown = 0; use; use = use->expanded_from)
		if (shown++ < MACROS_SHOWN || !use->expanded_from)
			print_one(diag, SEVERITY_NOTE, use,
				  arena_printf(diag->arena, "in the expansion of %s", use->text));
}

static bool should_show(struct diagnostics *diag, const struct diagnostic *item)
{
	const char *key = arena_printf(diag->arena, "%s %s",
				       item->token ? token_place(diag->arena, item->token) : "",
				       item->message);

	if (table_get(&diag->printed, key))
		return false;
	table_put(diag->arena, &diag->printed, key, key);
	if (item->severity == SEVERITY_REMARK)
		return !diag->hide_warnings && !diag->warnings_are_errors;
	if (item->severity == SEVERITY_WARNING) {
		diag->warnings_printed += !diag->hide_warnings;
		return !diag->hide_warnings;
	}
	if (++diag->errors_printed == ERRORS_SHOWN + 1)
		print_one(diag, SEVERITY_NOTE, NULL, "there are more errors, which are not shown");
	return diag->errors_printed <= ERRORS_SHOWN;
}

static const char *as_column(struct arena *arena, const char *text)
{
	return replace_all(arena, replace_all(arena, text, "\t", " "), "\n", " ");
}

const char *diag_catalogue(const struct diagnostics *diag)
{
	struct arena *arena = diag->arena;
	struct strings lines = {};
	bool is_error = false;

	vec_for_each(item, &diag->pending) {
		const struct token *at = item.token ? token_origin(item.token) : NULL;
		const char *line;

		is_error = item.severity == SEVERITY_ERROR ||
			   (is_error && item.severity == SEVERITY_NOTE);
		if (!is_error || (!at && item.severity == SEVERITY_NOTE))
			continue;
		line = arena_printf(arena, "SEMANTIC_ERROR\t%s\t%u\t%u\t%s\t%s\n",
				    at ? as_column(arena, at->source->name) : "-",
				    at ? at->line : 0, at ? at->column : 0,
				    at ? as_column(arena, at->text) : "-",
				    as_column(arena, item.message));
		if (!strings_contain(&lines, line))
			vec_push(arena, &lines, line);
	}
	return arena_printf(arena, "SEMANTIC_ERRORS: %u\n%sSEMANTIC_ERRORS_END\n", lines.count,
			    strings_join(arena, &lines, ""));
}

bool diag_flush(struct diagnostics *diag)
{
	bool showing = true;

	fflush(stdout);
	vec_for_each(item, &diag->pending) {
		if (item.severity != SEVERITY_NOTE)
			showing = should_show(diag, &item);
		if (showing)
			print_with_macros(diag, &item);
	}
	diag->pending.count = 0;
	if (diag->warnings_are_errors && diag->warnings_printed && !diag->errors++)
		print_one(diag, SEVERITY_ERROR, NULL, "with -W, a warning is an error");
	return !diag->errors;
}
