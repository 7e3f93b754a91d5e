// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A byte of settings, then either a marker's operands, or a frame base's length and two DWARF
 * expressions: the frame base and a variable's location. These go through libdw, in a small file.
 */
#include "lower/location.h"

#include "../target.h"
#include "debuginfo/dwarf_reader.h"
#include "lower/place.h"
#include "probes/process/operand.h"
#include "sema/library.h"
#include "syntax/printer.h"

struct settings {
	uint8_t is_marker : 1, at_entry : 1, machine : 2, size : 4;
};

// clang-format off
static const uint8_t abbreviations[] = {
	1, DW_TAG_compile_unit, 1, 0, 0,
	2, DW_TAG_base_type, 0, DW_AT_byte_size, DW_FORM_data1, DW_AT_encoding, DW_FORM_data1, 0, 0,
	3, DW_TAG_subprogram, 1, DW_AT_frame_base, DW_FORM_exprloc, 0, 0,
	4, DW_TAG_variable, 0, DW_AT_location, DW_FORM_exprloc, 0, 0,
	5, DW_TAG_variable, 0, DW_AT_type, DW_FORM_ref1, DW_AT_const_value, DW_FORM_data4, 0, 0,
	0
};

/* Typed operations can name the types at 13, 16, 19 and 22, and implicit pointers the constant at 25. */
static const uint8_t unit_start[] = {
	0, 0, 0, 0, 5, 0, DW_UT_compile, 8, 0, 0, 0, 0,
	1,
	2, 4, DW_ATE_signed, 2, 1, DW_ATE_unsigned, 2, 8, DW_ATE_unsigned, 2, 8, DW_ATE_float,
	5, 13, 1, 2, 3, 4,
	3
};
// clang-format on

static const char section_names[] = "\0.debug_abbrev\0.debug_info";

struct small_elf {
	Elf64_Ehdr header;
	Elf64_Shdr sections[4];
	char names[sizeof(section_names)];
	uint8_t abbreviations[sizeof(abbreviations)];
	uint8_t unit[];
};

static struct node *address_of(struct probe_context *context, const struct code_file *file,
			       const struct site *site, const struct token *at, uint64_t address)
{
	return node_number(context->arena, at, (int64_t)address);
}

/* The place must be a tree that later passes can use. */
static void use_place(struct probe_context *context, const struct token *at,
		      const struct place *place)
{
	struct node *value = place_read(context, at, place);
	STRBUF(printed);

	if (value)
		print_expression(&printed, value);
}

static struct small_elf *wrap_unit(struct arena *arena, const struct strbuf *unit)
{
	struct small_elf *elf = arena_alloc(arena, sizeof(*elf) + unit->length);
	uint32_t length = unit->length - sizeof(length);

	*elf = (struct small_elf){
		{ { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		  ET_EXEC,
		  EM_X86_64,
		  EV_CURRENT,
		  .e_shoff = sizeof(Elf64_Ehdr),
		  .e_shentsize = sizeof(Elf64_Shdr),
		  .e_shnum = 4,
		  .e_shstrndx = 1 },
		{ {},
		  { 0, SHT_STRTAB, 0, 0, offsetof(struct small_elf, names), sizeof(section_names) },
		  { 1, SHT_PROGBITS, 0, 0, offsetof(struct small_elf, abbreviations),
		    sizeof(abbreviations) },
		  { 15, SHT_PROGBITS, 0, 0, offsetof(struct small_elf, unit), unit->length } }
	};
	memcpy(elf->names, section_names, sizeof(section_names));
	memcpy(elf->abbreviations, abbreviations, sizeof(abbreviations));
	memcpy(elf->unit, unit->data, unit->length);
	memcpy(elf->unit, &length, sizeof(length));
	return elf;
}

/* Its length takes two bytes of LEB128. */
static void add_expression(struct strbuf *unit, struct input *input, size_t wanted)
{
	uint8_t bytes[1 << 14];
	size_t length = MIN(wanted, sizeof(bytes) - 1);

	input_take(input, bytes, length);
	strbuf_add(unit, (uint8_t[]){ length | 0x80, length >> 7 }, 2);
	strbuf_add(unit, bytes, length);
}

static Elf *make_file(struct arena *arena, struct input *input)
{
	STRBUF(unit);

	strbuf_add(&unit, unit_start, sizeof(unit_start));
	add_expression(&unit, input, input_number(input, 1));
	strbuf_putc(&unit, 4);
	add_expression(&unit, input, input->size);
	strbuf_add(&unit, "\0", 2);
	elf_version(EV_CURRENT);
	return elf_memory((char *)wrap_unit(arena, &unit), sizeof(struct small_elf) + unit.length);
}

static void try_expression(const struct locator *locator, struct input *input, unsigned size)
{
	struct dwarf_file *file = locator->file->dwarf;
	struct dwarf_function function = { file, .entry = 1 };
	struct ctype type = { CTYPE_INTEGER, "long", 1UL << (size & 3), size & 4 };
	bool is_plain = input->size == 2 && !input->data[0] && input->data[1] == DW_OP_reg5;
	Elf *elf = make_file(file->arena, input);
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	struct dwarf_expression expression;
	struct place place;
	Dwarf_Die die;

	if (size == 7)
		type = *ctype_pointer_to(file->arena, arena_new(file->arena, struct ctype,
								CTYPE_INTEGER, "short", 2));
	else if (size & 8)
		type = (struct ctype){ CTYPE_STRUCT, "pair", 3 + 5 * (size & 7) };
	REQUIRE(dwarf_offdie(dwarf, sizeof(unit_start) - 1, &function.die));
	REQUIRE(!dwarf_child(&function.die, &die));
	expression = dwarf_location(
		&(struct dwarf_variable){ "v", &type, false, file, &function, &die }, NULL, 0);
	/* Or libdw has stopped accepting the file, and nothing is being tested. */
	REQUIRE(!is_plain || expression.count == 1);
	if (!locate_expression(locator, &expression, &type, &place))
		use_place(locator->context, locator->at, &place);
	dwarf_end(dwarf);
	elf_end(elf);
}

static void try_operands(struct probe_context *context, struct program_file *file,
			 const struct token *at, const char *text)
{
	struct strings operands = split_operands(context->arena, text);
	struct place place;

	vec_push(context->arena, &file->elf.symbols, (struct user_symbol){ "known", 0x4010, 8 });
	vec_for_each(operand, &operands)
		if (locate_operand(context, NULL, file, operand, at, &place))
			use_place(context, at, &place);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const unsigned machines[] = { EM_X86_64, EM_AARCH64, EM_386 };
	struct arena arena CLEANUP(arena_deinit) = {};
	struct diagnostics diag = { &arena };
	struct kernel kernel = { &arena, NULL, "6.1.0", arch_find("x86_64") };
	struct probe_context context = { &arena, &diag, &kernel };
	struct dwarf_file dwarf = { &arena };
	struct program_file file = { .code = { .name = "file",
					       .in_user_space = true,
					       .dwarf = &dwarf,
					       .address = address_of,
					       .thread_address = address_of } };
	struct token at = { .text = "$v",
			    .source = source_of_text(&arena, "input", "$v", SOURCE_USER) };
	struct input input = { data, size };
	struct settings settings;

	input_take(&input, &settings, sizeof(settings));
	file.code.instructions = dwarf.instructions =
		instruction_set_of(machines[settings.machine % ARRAY_SIZE(machines)]);
	if (settings.is_marker)
		try_operands(&context, &file, &at, input_text(&input, &arena));
	else
		try_expression(
			&(struct locator){ &context, &file.code, NULL, &at, settings.at_entry },
			&input, settings.size);
	return 0;
}
