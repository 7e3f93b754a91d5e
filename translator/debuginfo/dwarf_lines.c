// SPDX-License-Identifier: GPL-2.0-or-later
/* The line table: which statements a function has, and where. */
#include <stdlib.h>

#include "debuginfo/dwarf_reader.h"
#include "debuginfo/dwarf_split.h"

static struct line_row read_row(Dwarf_Lines *lines, size_t position, bool *ends_sequence)
{
	Dwarf_Line *line = dwarf_onesrcline(lines, position);
	struct line_row row = { .source = dwarf_linesrc(line, NULL, NULL) ?: "" };
	Dwarf_Addr address = 0;

	dwarf_lineaddr(line, &address);
	row.address = address;
	dwarf_lineno(line, &row.line);
	dwarf_linecol(line, &row.column);
	dwarf_linebeginstatement(line, &row.is_statement);
	dwarf_lineprologueend(line, &row.ends_prologue);
	dwarf_lineendsequence(line, ends_sequence);
	return row;
}

static void add_rows(struct arena *arena, Dwarf_Lines *lines, size_t count, uint64_t start,
		     uint64_t end, struct line_rows *rows)
{
	size_t low = 0, high = count;
	bool ends_sequence = false;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (read_row(lines, middle, &ends_sequence).address < start)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < count; low++) {
		struct line_row row = read_row(lines, low, &ends_sequence);

		if (row.address >= end)
			break;
		if (!ends_sequence)
			vec_push(arena, rows, row);
	}
}

struct line_rows dwarf_function_rows(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die, unit;
	Dwarf_Addr base, start, end;
	struct line_rows rows = {};
	Dwarf_Lines *lines;
	size_t count;

	if (dwarf_getsrclines(dwarf_diecu(&die, &unit, NULL, NULL), &lines, &count))
		return rows;
	/* An inlined copy may start with statements that take no instruction of their own. */
	if (dwarf_haspc(&die, function->entry) <= 0)
		add_rows(function->file->arena, lines, count, function->entry, function->entry + 1,
			 &rows);
	for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
		add_rows(function->file->arena, lines, count, start, MAX(end, start + 1), &rows);
	return rows;
}

/* The line of the next function in the same file: those from there on are not this one's. */
static int line_limit(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die, unit;
	int limit = INT32_MAX;

	vec_for_each(other,
		     dwarf_unit_functions(function->file, dwarf_diecu(&die, &unit, NULL, NULL)))
		if (other->line > function->line && other->line < limit &&
		    streq(other->source, function->source))
			limit = other->line;
	return limit;
}

bool dwarf_function_has_row(const struct dwarf_function *function, const struct line_row *row)
{
	if (!function->line_limit)
		((struct dwarf_function *)function)->line_limit = line_limit(function);
	return row->line >= function->line && row->line < function->line_limit &&
	       streq(row->source, function->source);
}

static int compare_lines(const void *left, const void *right)
{
	return ((const struct code_point *)left)->line - ((const struct code_point *)right)->line;
}

static struct code_points find_lines(const struct dwarf_function *function, bool only_statements)
{
	struct line_rows rows = dwarf_function_rows(function);
	struct code_point point = dwarf_function_point(function);
	uint64_t body = point.body_address;
	struct code_points points = {};

	vec_for_each(row, &rows) {
		bool seen = false;

		if ((only_statements && !row.is_statement) ||
		    !dwarf_function_has_row(function, &row))
			continue;
		vec_for_each(earlier, &points)
			seen |= earlier.line == row.line;
		point.line = row.line;
		point.is_line = true;
		point.is_unmarked = !only_statements;
		point.address = row.address;
		point.body_address = row.address == function->entry ? body : row.address;
		if (!seen)
			vec_push(function->file->arena, &points, point);
	}
	if (points.count)
		qsort(points.items, points.count, sizeof(*points.items), compare_lines);
	return points;
}

struct code_points dwarf_function_lines(const struct dwarf_function *function)
{
	return find_lines(function, true);
}

struct code_points dwarf_function_code_lines(const struct dwarf_function *function)
{
	return find_lines(function, false);
}

/* Not every producer writes .debug_aranges. */
static bool find_unit(struct dwarf_file *file, uint64_t address, Dwarf_Die *die)
{
	if (dwarf_addrdie(file->dwarf, address, die))
		return true;
	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(file->dwarf, unit, &unit, NULL, NULL, die, NULL) == 0;)
		if (dwarf_haspc(die, address) > 0)
			return true;
	return false;
}

bool dwarf_find_address(struct dwarf_file *file, uint64_t address, struct code_point *found,
			bool *is_boundary)
{
	const struct dwarf_function *innermost = NULL;
	struct line_rows rows;
	uint64_t best = 0;
	Dwarf_Die unit;

	if (!find_unit(file, address, &unit))
		return false;
	dwarf_enter_split_unit(&unit);
	vec_for_each(function, dwarf_unit_functions(file, &unit))
		if (dwarf_haspc(&function->die, address) > 0)
			innermost = function;
	if (!innermost)
		return false;
	*found = dwarf_function_point(innermost);
	found->address = found->body_address = address;
	rows = dwarf_function_rows(innermost);
	vec_for_each(row, &rows) {
		if (row.address > address || row.address < best)
			continue;
		best = row.address;
		found->line = row.line;
		found->source = row.source;
	}
	found->statement_address = best && address != innermost->entry ? best : address;
	*is_boundary = best == address || address == innermost->entry;
	return true;
}

static int compare_places(const void *left, const void *right)
{
	const struct source_place *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->line != 0) - (b->line != 0);
}

struct source_places dwarf_all_lines(struct dwarf_file *file)
{
	struct source_places places = {};
	Dwarf_Lines *lines;
	Dwarf_Die die;
	size_t count;

	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(file->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
		if (dwarf_getsrclines(&die, &lines, &count))
			continue;
		for (size_t i = 0; i < count; i++) {
			bool ends_sequence;
			struct line_row row = read_row(lines, i, &ends_sequence);

			/* Of the rows at an address, the last is the one that has the instruction. */
			if (i && vec_last(&places).address == row.address)
				places.count--;
			vec_push(file->arena, &places,
				 (struct source_place){ .address = row.address,
							.source = row.source,
							.line = ends_sequence ? 0 : row.line });
		}
	}
	if (places.count)
		qsort(places.items, places.count, sizeof(*places.items), compare_places);
	return places;
}
