// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/extent.h"

#include <dwarf.h>
#include <stdlib.h>

/* What one entry of .eh_frame covers. */
struct unwound_range {
	uint64_t start, end;
	uint64_t following; /* the start of the entry after it in the section */
};

struct program_layout {
	struct VEC_OF(struct unwound_range) ranges; /* by address */
	struct plt_entries stubs;
	uint64_t go_start, go_end;
	bool has_go_wrappers; /* between its two conventions, which it has had since it took to registers */
};

static int compare_ranges(const void *left, const void *right)
{
	const struct unwound_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* Linkers write each as a distance from itself and a size, of four bytes. Any other gives no code's address. */
static void read_ranges(struct program_file *file, struct program_layout *layout)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(user_elf_section(&file->elf, ".eh_frame", &header), NULL);
	Dwarf_CFI_Entry entry;
	int32_t words[2];

	for (Dwarf_Off at = 0;
	     data && data->d_buf &&
	     !dwarf_next_cfi(file->elf.header.e_ident, data, true, at, &at, &entry);) {
		uint64_t start;

		if (dwarf_cfi_cie_p(&entry) ||
		    entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof(words))
			continue;
		memcpy(words, entry.fde.start, sizeof(words));
		start = header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf) +
			words[0];
		if (words[1] <= 0 || !user_elf_is_code(&file->elf, start))
			continue;
		if (layout->ranges.count)
			vec_last(&layout->ranges).following = start;
		vec_push(file->elf.arena, &layout->ranges,
			 (struct unwound_range){ .start = start, .end = start + words[1] });
	}
	if (layout->ranges.count)
		qsort(layout->ranges.items, layout->ranges.count, sizeof(struct unwound_range),
		      compare_ranges);
}

static const struct program_layout *layout_of(struct program_file *file)
{
	struct program_layout *layout = file->layout;
	GElf_Shdr header;

	if (layout)
		return layout;
	file->layout = layout = arena_alloc(file->elf.arena, sizeof(*layout));
	read_ranges(file, layout);
	if (file->code.instructions->read_plt)
		file->code.instructions->read_plt(&file->elf, &layout->stubs);
	if (!user_elf_section(&file->elf, ".go.buildinfo", &header))
		return layout;
	vec_for_each(symbol, user_elf_symbols(&file->elf)) {
		if (streq(symbol.name, "runtime.text"))
			layout->go_start = symbol.address;
		else if (streq(symbol.name, "runtime.etext"))
			layout->go_end = symbol.address;
		layout->has_go_wrappers |= ends_with(symbol.name, ".abi0");
	}
	return layout;
}

static int compare_with_range(const void *key, const void *item)
{
	const struct unwound_range *range = item;
	uint64_t address = *(const uint64_t *)key;

	return address < range->start ? -1 : address >= range->end;
}

static const struct unwound_range *unwound_range_at(struct program_file *file, uint64_t address)
{
	const struct program_layout *layout = layout_of(file);

	if (!layout->ranges.count)
		return NULL;
	return bsearch(&address, layout->ranges.items, layout->ranges.count,
		       sizeof(struct unwound_range), compare_with_range);
}

bool program_is_go_code(struct program_file *file, uint64_t address)
{
	return address >= layout_of(file)->go_start && address < layout_of(file)->go_end;
}

bool go_passes_in_registers(struct program_file *file, uint64_t address)
{
	return layout_of(file)->has_go_wrappers &&
	       !ends_with(program_target_name(file, address), ".abi0");
}

struct flow program_flow_at(struct arena *arena, struct program_file *file, uint64_t address)
{
	const struct user_symbol *symbol = user_elf_function_at(&file->elf, address);
	const struct unwound_range *unwound = unwound_range_at(file, address);
	struct code_ranges ranges = {};
	struct code_range range = {};
	uint64_t room = 0;

	if (symbol && symbol->size)
		range = (struct code_range){ .start = symbol->address,
					     .end = symbol->address + symbol->size };
	else if (unwound)
		range = (struct code_range){ .start = unwound->start, .end = unwound->end };
	range.bytes = user_elf_bytes(&file->elf, range.start, &room);
	if (!range.end || !range.bytes || range.end - range.start > room)
		return (struct flow){};
	vec_push(arena, &ranges, range);
	return flow_decode(arena, file->code.instructions, ranges, address, false);
}

struct flow program_flow_of(struct arena *arena, struct program_file *file,
			    const struct code_point *function)
{
	struct flow flow = {};

	if (function->function)
		flow = flow_of_function(arena, file->code.instructions, function->function);
	return flow_at(&flow, function->address) ? flow :
						   program_flow_at(arena, file, function->address);
}

/* Its entry in .eh_frame comes right after the function's own, and its code somewhere before. */
uint64_t program_cold_part(struct program_file *file, uint64_t address)
{
	const struct unwound_range *range = unwound_range_at(file, address);

	return range && range->following < range->start ? range->following : 0;
}

bool program_starts_function(struct program_file *file, uint64_t address)
{
	const struct user_symbol *symbol = user_elf_function_at(&file->elf, address);
	const struct unwound_range *range = unwound_range_at(file, address);

	return user_elf_is_code(&file->elf, address) && !program_is_linkage_stub(file, address) &&
	       ((symbol && symbol->address == address) || (range && range->start == address));
}

bool program_is_linkage_stub(const struct program_file *file, uint64_t address)
{
	const char *section = user_elf_section_at(&file->elf, address);

	return starts_with(section, ".plt") || streq(section, ".iplt");
}

const char *program_target_name(struct program_file *file, uint64_t address)
{
	const struct user_symbol *symbol = user_elf_function_at(&file->elf, address);

	if (symbol && symbol->address == address)
		return symbol->name;
	if (program_is_linkage_stub(file, address))
		vec_for_each(stub, &layout_of(file)->stubs)
			if (stub.address == address)
				return stub.name;
	return "";
}

bool program_frame_rule(struct program_file *file, uint64_t address, struct frame_rule *rule)
{
	const struct instruction_set *set = file->code.instructions;
	unsigned pushed = set->arch->convention.stack_arguments_offset ? set->word_size : 0;

	rule->base = NO_REGISTER;
	for (int i = 0; i < 2 && rule->base == NO_REGISTER; i++) {
		Dwarf_Addr bias = 0;
		Dwarf_CFI *table =
			(i ? dwfl_module_dwarf_cfi : dwfl_module_eh_cfi)(file->elf.module, &bias);
		Dwarf_Op *operations;
		Dwarf_Frame *frame;
		size_t count;

		if (!table || dwarf_cfi_addrframe(table, address + file->elf.bias - bias, &frame))
			continue;
		if (!dwarf_frame_cfa(frame, &operations, &count) && count == 1 &&
		    operations->atom == DW_OP_bregx)
			*rule = (struct frame_rule){
				.base = register_offset(set, operations->number),
				.offset = (int64_t)operations->number2 - pushed
			};
		free(frame);
	}
	return rule->base != NO_REGISTER;
}
