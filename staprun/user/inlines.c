// SPDX-License-Identifier: GPL-2.0-or-later
/* libdw would walk a whole unit for each address, so each unit is walked once and its ranges are kept. */
#include "staprun/user/inlines.h"

#include <dwarf.h>
#include <stdlib.h>

#define NESTING_MAX 500

bool inlines_are_possible(struct user_elf *file)
{
	const char *debug_file = NULL;
	GElf_Shdr header;

	/* Looking for symbols finds the debug file of one that is stripped. */
	dwfl_module_getsymtab(file->module);
	dwfl_module_info(file->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
	return debug_file || user_elf_section(file, ".debug_info", &header) ||
	       user_elf_section(file, ".zdebug_info", &header) ||
	       (user_elf_section(file, ".symtab", &header) &&
		user_elf_section(file, ".gnu_debuglink", &header));
}

static void add_ranges(struct arena *arena, struct code_ranges *ranges, Dwarf_Die *entry,
		       struct code_ranges *inlined)
{
	Dwarf_Addr base, start, end;

	/* The linker puts code that it has dropped at 0. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
		if (start)
			vec_push(arena, ranges,
				 (struct code_range){ .start = start,
						      .end = end,
						      .entry = dwarf_dieoffset(entry),
						      .inlined = inlined });
}

static int compare_ranges(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void begin(struct inlines *inlines)
{
	struct arena *arena = inlines->file->arena;
	Dwarf_CU *unit = NULL;
	Dwarf_Die entry;

	inlines->has_begun = true;
	inlines->dwarf = dwfl_module_getdwarf(inlines->file->module, &inlines->bias);
	inlines->bias -= inlines->file->bias;
	while (inlines->dwarf &&
	       !dwarf_get_units(inlines->dwarf, unit, &unit, NULL, NULL, &entry, NULL))
		add_ranges(arena, &inlines->units, &entry,
			   arena_alloc(arena, sizeof(struct code_ranges)));
	if (inlines->units.count)
		qsort(inlines->units.items, inlines->units.count, sizeof(struct code_range),
		      compare_ranges);
}

/* Each comes before those inside it. */
static void collect(struct arena *arena, struct code_ranges *found, Dwarf_Die *parent, int depth)
{
	Dwarf_Die entry;

	if (depth > NESTING_MAX || dwarf_child(parent, &entry))
		return;
	do {
		if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine)
			add_ranges(arena, found, &entry, NULL);
		collect(arena, found, &entry, depth + 1);
	} while (!dwarf_siblingof(&entry, &entry));
}

static const struct code_range *unit_at(const struct inlines *inlines, uint64_t address)
{
	unsigned low = 0, high = inlines->units.count;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (inlines->units.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < inlines->units.items[low - 1].end ? &inlines->units.items[low - 1] :
								    NULL;
}

static const char *name_of(Dwarf *dwarf, Dwarf_Off offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Die entry;
	const char *symbol;

	if (!dwarf_offdie(dwarf, offset, &entry))
		return NULL;
	symbol = dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_linkage_name, &attribute));
	return symbol && (starts_with(symbol, "_Z") || starts_with(symbol, "_R")) ?
		       symbol :
		       dwarf_diename(&entry);
}

struct strings inlines_at(struct inlines *inlines, uint64_t file_offset)
{
	struct arena *arena = inlines->file->arena;
	const struct code_range *unit = NULL;
	struct strings names = {};
	uint64_t address;
	Dwarf_Die entry;

	if (!inlines->has_begun)
		begin(inlines);
	if (user_elf_address(inlines->file, file_offset, &address))
		unit = unit_at(inlines, address -= inlines->bias);
	if (!unit)
		return names;
	if (!unit->inlined->count && dwarf_offdie(inlines->dwarf, unit->entry, &entry)) {
		vec_push(arena, unit->inlined, (struct code_range){});
		collect(arena, unit->inlined, &entry, 0);
	}
	vec_for_each(range, unit->inlined) {
		const char *name = address >= range.start && address < range.end ?
					   name_of(inlines->dwarf, range.entry) :
					   NULL;

		if (name)
			vec_push(arena, &names, name);
	}
	return names;
}
