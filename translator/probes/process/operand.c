// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/operand.h"

#include <ctype.h>
#include <stdlib.h>

#include "lower/place.h"
#include "lower/registers.h"
#include "probes/process/addresses.h"

#define X86_INSTRUCTION_POINTER 16
#define ARM64_STACK_POINTER 31

struct reader {
	struct probe_context *context;
	const struct site *site;
	struct program_file *file;
	const struct token *at;
	const char *text;
	const char *problem; /* the first */
};

struct strings split_operands(struct arena *arena, const char *text)
{
	struct strings operands = {};

	while (*(text += strspn(text, " "))) {
		size_t length = 0;

		for (int depth = 0; text[length] && (depth || text[length] != ' '); length++)
			depth += !!strchr("([", text[length]) - !!strchr(")]", text[length]);
		vec_push(arena, &operands, arena_strndup(arena, text, length));
		text += length;
	}
	return operands;
}

static const char *after_size(const char *operand)
{
	size_t length = strspn(operand, "-0123456789f");

	return operand[length] == '@' ? operand + length + 1 : operand;
}

struct ctype *operand_type(struct arena *arena, const char *operand)
{
	long size = after_size(operand) == operand ? -8 : strtol(operand, NULL, 10);

	return arena_new(arena, struct ctype, CTYPE_INTEGER, "long", labs(size), size < 0,
			 .in_user_space = true);
}

static struct node *number(struct reader *reader, int64_t value)
{
	return node_number(reader->context->arena, reader->at, value);
}

static struct node *fail(struct reader *reader, const char *problem)
{
	reader->problem = reader->problem ?: problem;
	return number(reader, 0);
}

static bool take(struct reader *reader, const char *text)
{
	reader->text += strspn(reader->text, " ");
	if (!starts_with(reader->text, text))
		return false;
	reader->text += strlen(text);
	return true;
}

static const char *take_word(struct reader *reader)
{
	const char *start = reader->text += strspn(reader->text, " ");

	while (isalnum((unsigned char)*reader->text) || *reader->text == '_' ||
	       *reader->text == '.')
		reader->text++;
	return arena_strndup(reader->context->arena, start, reader->text - start);
}

static int x86_register_number(const char *name)
{
	static const char *const patterns[] = {
		"{?ax,ax,al,ah}", "{?dx,dx,dl,dh}", "{?cx,cx,cl,ch}", "{?bx,bx,bl,bh}",
		"{?si,si,sil}",	  "{?di,di,dil}",   "{?bp,bp,bpl}",   "{?sp,sp,spl}",
	};
	long number = *name == 'r' ? strtol(name + 1, NULL, 10) : 0;

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (pattern_matches(patterns[i], name))
			return (int)i;
	return number >= 8 && number < X86_INSTRUCTION_POINTER ? (int)number : -1;
}

static struct node *read_register(struct reader *reader)
{
	bool is_arm = reader->file->elf.header.e_machine == EM_AARCH64;
	const char *name = take_word(reader);
	long which = is_arm ? -1 : x86_register_number(name);
	struct node *value;
	int offset;

	if (!is_arm && pattern_matches("xmm[0-9]*", name) &&
	    (value = event_float_register(reader->context, reader->at, EM_X86_64,
					  X86_64_XMM0 + strtol(name + 3, NULL, 10))))
		return value;
	if (is_arm && pattern_matches("[xw]zr", name))
		return number(reader, 0);
	if (is_arm && pattern_matches("{sp,[xw][0-9]*}", name))
		which = *name == 's' ? ARM64_STACK_POINTER : strtol(name + 1, NULL, 10);
	offset = which < 0 ? -1 : dwarf_register_offset(is_arm ? EM_AARCH64 : EM_X86_64, which);
	if (offset < 0)
		return fail(reader, arena_printf(reader->context->arena,
						 "a probe cannot read register %s", name));
	value = event_register(reader->context, reader->at, offset);
	return pattern_matches("[abcd]h", name) ?
		       extract_bits(reader->context->arena, value, 8, 8, false) :
		       value;
}

static struct node *combine(struct reader *reader, enum op op, struct node *left,
			    struct node *right)
{
	return node_binary(reader->context->arena, op, left, right);
}

static struct node *symbol_address(struct reader *reader, const char *name)
{
	const struct code_file *code = &reader->file->code;
	uint64_t address = 0;
	unsigned count = 0;

	vec_for_each(symbol, user_elf_symbols(&reader->file->elf)) {
		if (streq(symbol.name, name) && symbol.address != address) {
			address = symbol.address;
			count++;
		}
	}
	if (!count && starts_with(name, ".L"))
		return fail(
			reader,
			"the file does not record where the compiler's label is; build it with -DSTAP_SDT_ARG_CONSTRAINT=nr");
	if (count != 1)
		return fail(reader, arena_printf(reader->context->arena, "%s has %s symbol '%s'",
						 code->name, count ? "more than one" : "no", name));
	return code->address(reader->context, code, reader->site, reader->at, address);
}

/* A thread-local variable's distance from the thread pointer, or from its file's block. */
static struct node *thread_offset(struct reader *reader, const char *name, bool in_block)
{
	const struct code_file *code = &reader->file->code;
	struct node *address;
	uint64_t offset;

	if (!user_elf_thread_symbol(reader->file->elf.module, name, &offset))
		return fail(reader, arena_printf(reader->context->arena, "%s has no symbol '%s'",
						 code->name, name));
	/* In a program, the linker makes the second kind into the first. */
	if (in_block && !user_elf_is_program(&reader->file->elf))
		return number(reader, (int64_t)offset);
	address = code->thread_address(reader->context, code, reader->site, reader->at, offset);
	if (!address)
		return fail(reader, "it is thread-local");
	return combine(reader, OP_SUBTRACT, address,
		       thread_pointer(reader->context->arena, reader->at));
}

static struct node *read_symbol(struct reader *reader)
{
	const char *name = take_word(reader);

	if (take(reader, "@tpoff") || take(reader, "@TPOFF"))
		return thread_offset(reader, name, false);
	if (take(reader, "@dtpoff") || take(reader, "@DTPOFF"))
		return thread_offset(reader, name, true);
	if (take(reader, "@GOTOFF"))
		return combine(reader, OP_SUBTRACT, symbol_address(reader, name),
			       symbol_address(reader, "_GLOBAL_OFFSET_TABLE_"));
	return symbol_address(reader, name);
}

/* Numbers and symbols with + and - between them. */
static struct node *read_sum(struct reader *reader)
{
	struct node *sum = number(reader, 0);

	for (bool first = true; !reader->problem; first = false) {
		bool negative = take(reader, "-");
		struct node *term;
		char *end;

		if (!negative && !take(reader, "+") && (!first || *reader->text == '('))
			break;
		if (isdigit((unsigned char)*reader->text)) {
			term = number(reader, (int64_t)strtoull(reader->text, &end, 0));
			reader->text = end;
		} else {
			term = read_symbol(reader);
		}
		sum = node_binary(reader->context->arena, negative ? OP_SUBTRACT : OP_ADD, sum,
				  term);
	}
	return sum;
}

/* displacement(base, index, scale). A symbol stands for its own address, even beside %rip. */
static struct node *read_x86_address(struct reader *reader)
{
	struct node *address = read_sum(reader), *index;

	if (!take(reader, "("))
		return address;
	if (!take(reader, "%rip") && take(reader, "%"))
		address = combine(reader, OP_ADD, address, read_register(reader));
	if (take(reader, ",") && take(reader, "%")) {
		index = read_register(reader);
		if (take(reader, ","))
			index = combine(reader, OP_MULTIPLY, index, read_sum(reader));
		address = combine(reader, OP_ADD, address, index);
	}
	if (reader->file->elf.header.e_machine == EM_386)
		address = combine(reader, OP_BIT_AND, address, number(reader, UINT32_MAX));
	return take(reader, ")") ? address : fail(reader, "its form is not known");
}

static bool is_arm64_number(struct reader *reader)
{
	return take(reader, "#") || *reader->text == '-' || isdigit((unsigned char)*reader->text);
}

/* A number, or the part of a symbol's address that lies inside its page. */
static struct node *read_arm64_offset(struct reader *reader)
{
	if (!take(reader, ":lo12:"))
		return read_sum(reader);
	return combine(reader, OP_BIT_AND, read_sum(reader), number(reader, 0xfff));
}

/* After the bracket: base], base, offset] or base, index, lsl N]; an index may be sxtw or uxtw. */
static struct node *read_arm64_address(struct reader *reader)
{
	struct node *address = read_register(reader), *index;

	if (take(reader, ",")) {
		index = is_arm64_number(reader) || *reader->text == ':' ?
				read_arm64_offset(reader) :
				read_register(reader);
		if (take(reader, ",")) {
			const char *change = take_word(reader);

			if (pattern_matches("[su]xtw", change))
				index = extract_bits(reader->context->arena, index, 0, 32,
						     *change == 's');
			else if (!pattern_matches("{lsl,sxtx}", change))
				fail(reader, "its form is not known");
			if (is_arm64_number(reader))
				index = combine(reader, OP_SHIFT_LEFT, index, read_sum(reader));
		}
		address = combine(reader, OP_ADD, address, index);
	}
	return take(reader, "]") ? address : fail(reader, "its form is not known");
}

bool locate_operand(struct probe_context *context, const struct site *site,
		    struct program_file *file, const char *operand, const struct token *at,
		    struct place *place)
{
	struct reader reader = { context, site, file, at, after_size(operand) };
	struct ctype *type = operand_type(context->arena, operand);
	bool is_arm = file->elf.header.e_machine == EM_AARCH64;

	if (type->size != 1 && type->size != 2 && type->size != 4 && type->size != 8)
		fail(&reader, "it is not 1, 2, 4 or 8 bytes long");
	else if (type->size == 8 && file->elf.header.e_machine == EM_386 && *reader.text == '%' &&
		 !strchr(reader.text, ':'))
		fail(&reader, "it is in two registers, and only one is named");
	else if (is_arm ? is_arm64_number(&reader) : take(&reader, "$"))
		*place = place_of_raw_value(context->arena, type, read_sum(&reader));
	else if (take(&reader, "%fs:"))
		*place =
			(struct place){ PLACE_MEMORY, type,
					combine(&reader, OP_ADD, thread_pointer(context->arena, at),
						read_x86_address(&reader)),
					.in_user_space = true };
	else if (is_arm ? !take(&reader, "[") : take(&reader, "%"))
		*place = place_of_raw_value(context->arena, type, read_register(&reader));
	else
		*place = (struct place){ PLACE_MEMORY, type,
					 is_arm ? read_arm64_address(&reader) :
						  read_x86_address(&reader),
					 .in_user_space = true };
	if (*reader.text)
		fail(&reader, "its form is not known");
	return !reader.problem ||
	       diag_error(context->diag, at, "cannot read the marker's operand %s: %s", operand,
			  reader.problem);
}
