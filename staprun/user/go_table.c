// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/user/go_table.h"

#define MAGIC_1_16 0xfffffffa
#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* In a function's record, after its address. */
enum { NAME_AT = 0, STACK_CHANGES_AT = 12, FLAGS_AT = 33 };
enum { FLAG_TOP_FRAME = 1, FLAG_WRITES_STACK_POINTER = 2 };

/* 0 if it is beyond the table. */
static uint64_t number_at(const struct go_table *table, uint64_t at, unsigned size)
{
	uint64_t number = 0;

	if (at <= table->size && size <= table->size - at)
		memcpy(&number, table->bytes + at, size);
	return number;
}

static bool is_header(const unsigned char *bytes, size_t size)
{
	uint32_t magic = number_at(&(struct go_table){ .bytes = bytes, .size = size }, 0, 4);

	return size > 64 && (magic == MAGIC_1_16 || magic == MAGIC_1_18 || magic == MAGIC_1_20) &&
	       !bytes[4] && !bytes[5] && (bytes[6] == 1 || bytes[6] == 4) &&
	       (bytes[7] == 4 || bytes[7] == 8);
}

/* The system's linker leaves it no section of its own. Returns its address, or 0. */
static uint64_t find_table(struct go_table *table, const struct user_elf *file)
{
	static const char *const sections[] = { ".gopclntab", ".data.rel.ro.gopclntab",
						".data.rel.ro" };
	GElf_Shdr header;

	if (!user_elf_section(file, ".go.buildinfo", &header))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		uint64_t room = 0;
		const unsigned char *bytes = user_elf_section(file, sections[i], &header) ?
						     user_elf_bytes(file, header.sh_addr, &room) :
						     NULL;

		for (uint64_t at = 0; bytes && at < MIN(room, header.sh_size); at += 4) {
			if (!is_header(bytes + at, room - at))
				continue;
			table->bytes = bytes + at;
			table->size = room - at;
			return header.sh_addr + at;
		}
	}
	return 0;
}

/* In a program that can be moved, the loader fills it in. */
static uint64_t relocated_text_start(const struct user_elf *file, uint64_t place)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(user_elf_section(file, ".rela.dyn", &header) ?:
					     user_elf_section(file, ".rela", &header),
				     NULL);
	GElf_Rela relocation;

	for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
		if (relocation.r_offset == place)
			return relocation.r_addend;
	return user_elf_section(file, ".text", &header) ? header.sh_addr : 0;
}

void go_table_open(struct go_table *table, const struct user_elf *file)
{
	uint64_t address, magic, at;
	unsigned word;

	*table = (struct go_table){};
	address = find_table(table, file);
	if (!address)
		return;
	magic = number_at(table, 0, 4);
	table->quantum = table->bytes[6];
	table->word_size = word = table->bytes[7];
	table->field_size = magic == MAGIC_1_16 ? word : 4;
	table->flags_at = table->field_size + FLAGS_AT + (magic == MAGIC_1_20 ? 4 : 0);
	table->count = MIN(number_at(table, 8, word), table->size / 8);
	at = 8 + 2 * word;
	if (magic != MAGIC_1_16) {
		table->text_start =
			number_at(table, at, word) ?: relocated_text_start(file, address + at);
		at += word;
	}
	table->names_at = number_at(table, at, word);
	table->changes_at = number_at(table, at + 3UL * word, word);
	table->functions_at = number_at(table, at + 4UL * word, word);
}

static uint64_t start_of(const struct go_table *table, uint64_t number)
{
	return table->text_start + number_at(table,
					     table->functions_at + 2 * number * table->field_size,
					     table->field_size);
}

bool go_table_function(const struct go_table *table, uint64_t number, struct go_function *function)
{
	unsigned size = table->field_size;
	uint64_t record = table->functions_at +
			  number_at(table, table->functions_at + (2 * number + 1) * size, size);
	uint64_t name = table->names_at + number_at(table, record + size + NAME_AT, 4);
	uint64_t flags = number_at(table, record + table->flags_at, 1);
	uint64_t changes = number_at(table, record + size + STACK_CHANGES_AT, 4);

	if (number >= table->count || name >= table->size ||
	    !memchr(table->bytes + name, '\0', table->size - name))
		return false;
	*function =
		(struct go_function){ .name = (const char *)table->bytes + name,
				      .start = start_of(table, number),
				      .end = start_of(table, number + 1),
				      .stack_changes = changes ? table->changes_at + changes : 0,
				      .changes_stack = flags & FLAG_WRITES_STACK_POINTER };
	function->ends_signal = streq(function->name, "runtime.sigreturn") ||
				streq(function->name, "runtime.sigreturn__sigaction");
	/* A new thread has its parent's frame pointer; a caller of the last two may be running elsewhere. */
	function->is_outermost =
		((flags & FLAG_TOP_FRAME) && !streq(function->name, "runtime.sigtramp")) ||
		streq(function->name, "runtime.goexit") || streq(function->name, "runtime.clone") ||
		streq(function->name, "runtime.mcall") ||
		streq(function->name, "runtime.morestack");
	return function->start < function->end;
}

bool go_table_function_at(const struct go_table *table, uint64_t address,
			  struct go_function *function)
{
	uint64_t low = 0, high = table->count;

	if (!high || address < start_of(table, 0) || address >= start_of(table, high))
		return false;
	while (high - low > 1) {
		uint64_t middle = (low + high) / 2;

		*(start_of(table, middle) <= address ? &low : &high) = middle;
	}
	return go_table_function(table, low, function) && address < function->end;
}

static uint32_t next_varint(const struct go_table *table, uint64_t *at)
{
	uint32_t value = 0, byte = 0x80;

	for (int shift = 0; (byte & 0x80) && shift < 32; shift += 7) {
		byte = number_at(table, (*at)++, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

/* Pairs of a change of size, from -1, and a length of code; a change of 0 ends them. */
int64_t go_table_frame_size(const struct go_table *table, const struct go_function *function,
			    uint64_t *address)
{
	uint64_t at = function->stack_changes, end = function->start;
	int64_t size = -1;

	for (uint32_t change; at && (change = next_varint(table, &at));) {
		size += (int32_t)(change >> 1 ^ -(change & 1));
		end += (uint64_t)next_varint(table, &at) * table->quantum;
		if (*address < end) {
			*address = MIN(end, function->end);
			return MAX(size, 0);
		}
	}
	*address = function->end;
	return 0;
}
