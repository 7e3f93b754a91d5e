// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/dwarf_reader.h"

static const unsigned char *bytes_of(struct dwarf_file *file, uint64_t start, uint64_t end)
{
	Dwarf_Addr offset = start + file->bias, bias;
	Elf_Scn *section = dwfl_module_address_section(file->module, &offset, &bias);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

	if (!data || !data->d_buf || offset > data->d_size || end - start > data->d_size - offset)
		return NULL;
	return (const unsigned char *)data->d_buf + offset;
}

struct code_ranges dwarf_function_ranges(const struct dwarf_function *function)
{
	struct code_ranges ranges = {};
	Dwarf_Die die = function->die;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
		vec_push(function->file->arena, &ranges,
			 (struct code_range){ .start = start,
					      .end = end,
					      .bytes = bytes_of(function->file, start, end) });
	return ranges;
}

bool dwarf_function_has(const struct dwarf_function *function, uint64_t address)
{
	Dwarf_Die die = function->die;

	return dwarf_haspc(&die, address) > 0;
}

static const char *producer_of(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die, unit;
	Dwarf_Attribute producer;

	return dwarf_formstring(dwarf_attr(dwarf_diecu(&die, &unit, NULL, NULL), DW_AT_producer, &producer)) ?:
		       "";
}

bool dwarf_is_from_gcc(const struct dwarf_function *function)
{
	return starts_with(producer_of(function), "GNU ");
}

enum dwarf_language dwarf_language_of(const struct dwarf_function *function)
{
	Dwarf_Die die = function->die, unit;

	switch (dwarf_srclang(dwarf_diecu(&die, &unit, NULL, NULL))) {
	case DW_LANG_Mips_Assembler:
		return LANGUAGE_ASSEMBLY;
	case DW_LANG_Go:
		return dwarf_is_from_gcc(function) ? LANGUAGE_OTHER : LANGUAGE_GO;
	case DW_LANG_Rust:
	case DW_LANG_Swift:
	case DW_LANG_D:
	case DW_LANG_Haskell:
	case DW_LANG_OCaml:
		return LANGUAGE_OTHER;
	default:
		return LANGUAGE_C;
	}
}

/* A mark takes no instruction, and is followed by the row of the one that is there. */
static bool has_statement_marks(const struct dwarf_function *function)
{
	const char *producer = producer_of(function);
	struct line_rows rows;

	if (strstr(producer, " -g") && !strstr(producer, " -O"))
		return false;
	rows = dwarf_function_rows(function);
	for (unsigned i = 1; i < rows.count; i++)
		if (rows.items[i - 1].is_statement && !rows.items[i].is_statement &&
		    rows.items[i - 1].address == rows.items[i].address)
			return true;
	return false;
}

static enum line_style find_line_style(const struct dwarf_function *function)
{
	enum dwarf_language language = dwarf_language_of(function);
	Dwarf_Die die = function->die;

	if (dwarf_is_from_gcc(function))
		return has_statement_marks(function) ? LINES_MARKED : LINES_AS_WRITTEN;
	/* clang lists calls only where it optimises. */
	if (language == LANGUAGE_OTHER || dwarf_hasattr(&die, DW_AT_call_all_calls) ||
	    dwarf_hasattr(&die, DW_AT_GNU_all_call_sites))
		return LINES_MIXED;
	return LINES_AS_WRITTEN;
}

enum line_style dwarf_line_style(const struct dwarf_function *function)
{
	struct dwarf_function *outer = (struct dwarf_function *)dwarf_outer_function(function);

	if (!outer->has_line_style)
		outer->line_style = find_line_style(outer);
	outer->has_line_style = true;
	return outer->line_style;
}

const struct dwarf_function *dwarf_inlined_in(const struct dwarf_function *function)
{
	return function->inlined_in;
}

/* A row may come just before or after its copy's instructions, and several copies may be interleaved. */
static uint64_t distance_from(const struct dwarf_function *copy, uint64_t address)
{
	Dwarf_Die die = copy->die;
	Dwarf_Addr base, start, end;
	uint64_t distance = UINT64_MAX;

	if (copy->inlined_in && copy->entry == address)
		return 0;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
		distance = MIN(distance, address < start	       ? 2 + start - address :
					 address < MAX(end, start + 1) ? 1 :
									 2 + address - end);
	return distance;
}

const struct dwarf_function *dwarf_copy_at(const struct dwarf_function *function, uint64_t address)
{
	const struct dwarf_function *outer = dwarf_outer_function(function), *best = function;
	uint64_t least = UINT64_MAX;
	Dwarf_Die die = function->die, unit;

	vec_for_each(copy,
		     dwarf_unit_functions(function->file, dwarf_diecu(&die, &unit, NULL, NULL))) {
		if (copy->line != function->line || dwarf_outer_function(copy) != outer ||
		    !streq(copy->name, function->name) || !streq(copy->source, function->source) ||
		    distance_from(copy, address) > least)
			continue;
		least = distance_from(copy, address);
		best = copy;
	}
	return best;
}
