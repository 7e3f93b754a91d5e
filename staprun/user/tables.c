// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/user/tables.h"

#include <stdlib.h>

#include "common/table.h"
#include "runtime/shared/user_abi.h"
#include "staprun/user/unwind_rules.h"

static unsigned add_name(struct strbuf *names, const char *name)
{
	unsigned at = names->length;

	strbuf_add(names, name, strlen(name) + 1);
	return at;
}

static bool short_offset(const struct user_elf *file, uint64_t address, unsigned *offset)
{
	uint64_t whole;

	if (!user_elf_offset(file, address, &whole) || whole > UINT32_MAX)
		return false;
	*offset = whole;
	return true;
}

static unsigned add_symbols(struct user_elf *file, struct strbuf *out, struct strbuf *names)
{
	const struct user_symbols *symbols = user_elf_symbols(file);
	struct tw_user_symbol last = {};
	unsigned count = 0;

	vec_for_each(symbol, symbols) {
		struct tw_user_symbol entry = { .size = MIN(MAX(symbol.size, 1), UINT32_MAX) };

		if (!short_offset(file, symbol.address, &entry.start) ||
		    (count && entry.start < (uint64_t)last.start + last.size))
			continue;
		/* Hand-written code often has no size: it gets what lies before the next symbol. */
		for (unsigned i = symbol_at;
		     !symbol.size && symbol.type == STT_FUNC && i < symbols->count; i++) {
			if (symbols->items[i].address == symbol.address)
				continue;
			if (symbols->items[i].type == STT_FUNC)
				entry.size = MIN(symbols->items[i].address - symbol.address, 16);
			break;
		}
		entry.name = add_name(names, symbol.name);
		strbuf_add(out, &entry, sizeof(entry));
		last = entry;
		count++;
	}
	return count;
}

static int compare_starts(const void *left, const void *right)
{
	const struct tw_user_symbol *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* Those that the file's own symbols lack. The @count that it has are at the end of @out. Returns how many in all. */
static unsigned add_go_symbols(struct user_elf *file, const struct go_table *go, unsigned count,
			       struct strbuf *out, struct strbuf *names)
{
	struct go_function function;

	for (uint64_t i = 0; i < go->count; i++) {
		struct tw_user_symbol entry;

		if (!go_table_function(go, i, &function) ||
		    user_elf_function_at(file, function.start) ||
		    !short_offset(file, function.start, &entry.start))
			continue;
		entry.size = function.end - function.start;
		entry.name = add_name(names, function.name);
		strbuf_add(out, &entry, sizeof(entry));
		count++;
	}
	if (go->count)
		qsort(out->data + out->length - count * sizeof(struct tw_user_symbol), count,
		      sizeof(struct tw_user_symbol), compare_starts);
	return count;
}

struct line_rows VEC_OF(struct tw_user_line);

/* Where one sequence ends and another starts, the start comes last, and so is the one found. */
static int compare_lines(const void *left, const void *right)
{
	const struct tw_user_line *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->line != 0) - (b->line != 0);
}

static void add_unit_lines(struct user_elf *file, Dwarf_Die *unit, Dwarf_Addr bias,
			   struct line_rows *rows, struct table *sources, struct strbuf *names)
{
	unsigned first = rows->count;
	Dwarf_Lines *lines;
	size_t count = 0;

	dwarf_getsrclines(unit, &lines, &count);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);
		const char *source = dwarf_linesrc(line, NULL, NULL);
		struct tw_user_line row = {};
		Dwarf_Addr address = 0;
		bool ends = false;
		int number = 0;

		dwarf_lineaddr(line, &address);
		dwarf_lineno(line, &number);
		dwarf_lineendsequence(line, &ends);
		address += bias - ends;
		if (!source || !user_elf_is_code(file, address) ||
		    !short_offset(file, address, &row.start))
			continue;
		if (!table_get(sources, source))
			table_put(file->arena, sources, source,
				  arena_new(file->arena, unsigned, add_name(names, source)));
		row.start += ends;
		row.line = ends ? 0 : number;
		row.name = *(unsigned *)table_get(sources, source);
		if (rows->count > first && vec_last(rows).start == row.start)
			rows->count--;
		if (rows->count == first || vec_last(rows).line != row.line ||
		    vec_last(rows).name != row.name)
			vec_push(file->arena, rows, row);
	}
}

static unsigned add_lines(struct user_elf *file, struct strbuf *out, struct strbuf *names)
{
	struct line_rows rows = {};
	struct table sources = {};
	Dwarf_Addr bias;

	for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(file->module, unit, &bias));)
		add_unit_lines(file, unit, bias - file->bias, &rows, &sources, names);
	if (!rows.count)
		return 0;
	qsort(rows.items, rows.count, sizeof(*rows.items), compare_lines);
	strbuf_add(out, rows.items, rows.count * sizeof(*rows.items));
	return rows.count;
}

void user_tables_build(struct user_elf *file, const char *path, bool with_lines, struct strbuf *out)
{
	struct tw_user_tables header = {};
	STRBUF(names);

	add_name(&names, path);
	add_name(&names, file ? user_elf_build_id(file) : "");
	strbuf_add(out, &header, sizeof(header));
	if (file) {
		struct go_table go;

		go_table_open(&go, file);
		header.rule_count = unwind_rules_add(file, &go, out);
		header.symbol_count =
			add_go_symbols(file, &go, add_symbols(file, out, &names), out, &names);
		header.line_count = with_lines ? add_lines(file, out, &names) : 0;
	}
	header.names_size = names.length;
	strbuf_add(out, names.data, names.length);
	memcpy(out->data, &header, sizeof(header));
}
