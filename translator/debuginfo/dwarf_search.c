// SPDX-License-Identifier: GPL-2.0-or-later
/* Patterns of the form FUNCTION@FILE:LINES. */
#include <ctype.h>
#include <stdlib.h>

#include "debuginfo/dwarf_reader.h"

#define ANY_LINE INT32_MAX

struct line_range {
	long first, last;
};

struct pattern {
	const char *scope; /* a C++ namespace or class; or NULL */
	const char *name;
	const char *source; /* or NULL */
	struct VEC_OF(struct line_range) lines;
	bool is_relative;
};

static bool parse_lines(struct arena *arena, const char *text, struct pattern *pattern)
{
	struct strings parts = strings_split(arena, text, ",");

	vec_for_each(part, &parts) {
		struct line_range range = { .first = 0, .last = ANY_LINE };
		char *end = (char *)part + 1;

		if (isdigit((unsigned char)*part))
			range.first = range.last = strtol(part, &end, 10);
		else if (*part != '*')
			return false;
		if (*part != '*' && *end == '-' && isdigit((unsigned char)end[1]))
			range.last = strtol(end + 1, &end, 10);
		if (*end || range.last < range.first || range.last > ANY_LINE)
			return false;
		vec_push(arena, &pattern->lines, range);
	}
	return parts.count;
}

static const char *parse_pattern(struct arena *arena, const char *text, struct pattern *pattern)
{
	char *name = arena_strdup(arena, text), *source = strchr(name, '@'), *lines = NULL;

	*pattern = (struct pattern){ .name = name };
	if (source) {
		*source++ = '\0';
		lines = strrchr(source, ':');
		if (!lines && strrchr(source, '+') &&
		    isdigit((unsigned char)strrchr(source, '+')[1]))
			lines = strrchr(source, '+');
		pattern->source = source;
	}
	pattern->scope = take_scope(arena, &pattern->name);
	if (lines) {
		pattern->is_relative = *lines == '+';
		*lines++ = '\0';
		if (!parse_lines(arena, lines, pattern))
			return arena_printf(
				arena,
				"'%s' is not a line, a range of lines such as 4-9, a list of those, or *",
				lines);
	}
	return *pattern->name && (!source || *source) ?
		       NULL :
		       "expected FUNCTION, FUNCTION@FILE or FUNCTION@FILE:LINE";
}

static bool matches(const struct pattern *pattern, const char *name, const char *source)
{
	return name_matches(pattern->name, name) &&
	       (!pattern->source || source_matches(pattern->source, source));
}

static struct dwarf_functions find_copies(struct dwarf_file *file, const struct pattern *pattern)
{
	size_t literal = pattern_literal_length(pattern->name);
	struct dwarf_index range =
		dwarf_index_range(file, pattern->name, literal + !pattern->name[literal]);
	struct dwarf_functions found = {};
	struct table searched = {};

	for (const struct index_entry *entry = range.entries; entry < range.entries + range.count;
	     entry++) {
		Dwarf_Die unit;
		char key[24];

		if (entry->kind != INDEX_FUNCTION ||
		    !matches(pattern, range.strings + entry->name, range.strings + entry->source) ||
		    !dwarf_index_die(file, entry, &unit) ||
		    table_get(&searched, die_key(&unit, key)))
			continue;
		table_put(file->arena, &searched, arena_strdup(file->arena, key), entry);
		vec_for_each(function, dwarf_unit_functions(file, &unit))
			if (*function->name && matches(pattern, function->name, function->source) &&
			    (!pattern->scope || scope_matches(pattern->scope, &function->die)))
				vec_push(file->arena, &found, function);
	}
	return found;
}

static const char *explain_no_function(struct dwarf_file *file, const struct pattern *pattern)
{
	struct dwarf_index range =
		dwarf_index_range(file, pattern->name, strlen(pattern->name) + 1);

	for (size_t i = 0; pattern->source && i < range.count; i++)
		if (range.entries[i].kind == INDEX_FUNCTION)
			return arena_printf(file->arena, "'%s' is in %s, which does not match '%s'",
					    pattern->name, range.strings + range.entries[i].source,
					    pattern->source);
	return arena_printf(file->arena, "no function matches '%s'%s%s", pattern->name,
			    pattern->source ? " in a file that matches " : "",
			    pattern->source ?: "");
}

static struct line_range absolute(const struct pattern *pattern,
				  const struct dwarf_function *function, struct line_range range)
{
	long base = pattern->is_relative ? function->line : 0;

	return (struct line_range){ .first = range.first + base, .last = range.last + base };
}

/* Whether the function's text, from its declaration to its last statement, has a wanted line. */
static bool spans(const struct pattern *pattern, const struct dwarf_function *function,
		  struct code_points *lines)
{
	vec_for_each(wanted, &pattern->lines) {
		struct line_range range = absolute(pattern, function, wanted);

		if (range.last < function->line)
			continue;
		*lines = dwarf_function_lines(function);
		if (range.first <= (lines->count ? vec_last(lines).line : function->line))
			return true;
	}
	return false;
}

const char *dwarf_find_functions(struct dwarf_file *file, const char *text,
				 struct code_points *found)
{
	struct pattern pattern;
	const char *problem = parse_pattern(file->arena, text, &pattern);
	unsigned before = found->count;
	struct dwarf_functions copies;
	struct code_points lines;

	if (problem)
		return problem;
	copies = find_copies(file, &pattern);
	vec_for_each(function, &copies)
		if (!pattern.lines.count || spans(&pattern, function, &lines))
			vec_push(file->arena, found, dwarf_function_point(function));
	if (!copies.count)
		return explain_no_function(file, &pattern);
	return found->count > before ? NULL : "no matching function has that line";
}

static bool is_wanted(const struct pattern *pattern, const struct code_points *lines, unsigned at,
		      bool nearest)
{
	long line = lines->items[at].line;
	/* The lines that are nearer to this one than to its neighbours; a tie goes to the later. */
	long low = !nearest ? line : at ? (lines->items[at - 1].line + line + 1) / 2 : 0;
	long high = !nearest		  ? line :
		    at + 1 < lines->count ? (line + lines->items[at + 1].line - 1) / 2 :
					    ANY_LINE;

	vec_for_each(wanted, &pattern->lines) {
		struct line_range range = absolute(pattern, lines->items[at].function, wanted);

		if (range.first <= high && range.last >= low)
			return true;
	}
	return false;
}

/* The compiler marks no statement on some lines, as in a function that it split and joined again. */
static void find_unmarked(const struct pattern *pattern, const struct dwarf_functions *copies,
			  struct code_points *found)
{
	if (pattern->lines.count != 1 ||
	    pattern->lines.items[0].first != pattern->lines.items[0].last)
		return;
	vec_for_each(function, copies) {
		struct code_points lines = dwarf_function_code_lines(function);

		vec_for_each(point, &lines)
			if (is_wanted(pattern, &lines, point_at, false))
				vec_push(function->file->arena, found, point);
	}
}

const char *dwarf_find_statements(struct dwarf_file *file, const char *text, bool nearest,
				  struct code_points *found)
{
	struct pattern pattern;
	const char *problem = parse_pattern(file->arena, text, &pattern);
	struct code_points lines = {}, candidates = {};
	unsigned before = found->count;
	struct dwarf_functions copies;
	STRBUF(numbers);

	if (problem || !pattern.lines.count)
		return problem ?: dwarf_find_functions(file, text, found);
	copies = find_copies(file, &pattern);
	vec_for_each(function, &copies) {
		if (!spans(&pattern, function, &lines)) {
			/* Only a function that is named can be nearest to a line outside it. */
			if (strpbrk(pattern.name, "*?[{"))
				continue;
			lines = dwarf_function_lines(function);
		}
		candidates = lines;
		vec_for_each(point, &lines)
			if (is_wanted(&pattern, &lines, point_at, nearest))
				vec_push(file->arena, found, point);
	}
	if (found->count == before)
		find_unmarked(&pattern, &copies, found);
	if (found->count > before || !copies.count)
		return copies.count ? NULL : explain_no_function(file, &pattern);
	if (!candidates.count)
		return "no matching function has that line";
	vec_for_each(point, &candidates)
		strbuf_printf(&numbers, "%s%d", point_at ? ", " : "", point.line);
	return arena_printf(
		file->arena,
		"no statement starts on that line; add .nearest, or use one of %s's lines: %s",
		candidates.items[0].name, numbers.data);
}
