// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/process/operand.h"

#include <ctype.h>
#include <stdlib.h>

#include "lower/place.h"
#include "lower/registers.h"
#include "probes/process/addresses.h"

#define UNKNOWN_FORM "its form is not known"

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

	return arena_new(arena, struct ctype, .kind = CTYPE_INTEGER, .name = "long",
			 .size = labs(size), .is_signed = size < 0, .in_user_space = true);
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

static struct node *read_register(struct reader *reader, const char *name)
{
	const struct arch *arch = reader->file->code.instructions->arch;
	struct named_register found = register_named(arch, name);
	struct probe_context *context = reader->context;
	struct node *value;

	if (found.kind == REGISTER_NONE)
		found = arch->other_register(context->arena, name);
	switch (found.kind) {
	case REGISTER_GENERAL:
		value = event_register(context, reader->at, found.position);
		return found.is_second_byte ? extract_bits(context->arena, value, 8, 8, false) :
					      value;
	case REGISTER_FLOAT:
		return event_float_register(context, reader->at, found.position);
	case REGISTER_ZERO:
		return number(reader, 0);
	default:
		return fail(reader,
			    arena_printf(context->arena, "a probe cannot read register %s", name));
	}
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
static struct node *read_sum(struct reader *reader, const char *text)
{
	struct node *sum = number(reader, 0);

	reader->text = text;
	for (bool first = true; !reader->problem; first = false) {
		bool negative = take(reader, "-");
		struct node *term;
		char *end;

		if (!negative && !take(reader, "+") && !first)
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
	return *reader->text ? fail(reader, UNKNOWN_FORM) : sum;
}

static struct node *read_index(struct reader *reader, const struct marker_operand *operand)
{
	struct node *index = read_register(reader, operand->index);

	if (operand->index_is_32_bit)
		index = extract_bits(reader->context->arena, index, 0, 32,
				     operand->index_is_signed);
	return combine(reader, OP_SHIFT_LEFT, index, number(reader, operand->shift));
}

static struct node *read_address(struct reader *reader, const struct marker_operand *operand)
{
	struct node *address = operand->sum ? read_sum(reader, operand->sum) : number(reader, 0);

	if (operand->sum_mask)
		address = combine(reader, OP_BIT_AND, address,
				  number(reader, (int64_t)operand->sum_mask));
	if (operand->base)
		address = combine(reader, OP_ADD, address, read_register(reader, operand->base));
	if (operand->index)
		address = combine(reader, OP_ADD, address, read_index(reader, operand));
	if (reader->file->code.instructions->word_size == 4)
		address = combine(reader, OP_BIT_AND, address, number(reader, UINT32_MAX));
	if (operand->from_thread_pointer)
		address = combine(reader, OP_ADD,
				  thread_pointer(reader->context->arena, reader->at), address);
	return address;
}

static struct place place_of(struct reader *reader, const struct marker_operand *operand,
			     struct ctype *type)
{
	struct arena *arena = reader->context->arena;

	if (operand->kind == OPERAND_NUMBER)
		return place_of_raw_value(arena, type, read_sum(reader, operand->sum));
	if (operand->kind == OPERAND_MEMORY)
		return (struct place){ .kind = PLACE_MEMORY,
				       .type = type,
				       .node = read_address(reader, operand),
				       .in_user_space = true };
	if (type->size > reader->file->code.instructions->word_size)
		fail(reader, "it is in two registers, and only one is named");
	return place_of_raw_value(arena, type, read_register(reader, operand->base));
}

bool locate_operand(struct probe_context *context, const struct site *site,
		    struct program_file *file, const char *text, const struct token *at,
		    struct place *place)
{
	struct reader reader = { .context = context, .site = site, .file = file, .at = at };
	struct ctype *type = operand_type(context->arena, text);
	struct marker_operand operand;

	if (type->size != 1 && type->size != 2 && type->size != 4 && type->size != 8)
		fail(&reader, "it is not 1, 2, 4 or 8 bytes long");
	else if (!file->code.instructions->arch->parse_operand(context->arena, after_size(text),
							       &operand))
		fail(&reader, UNKNOWN_FORM);
	else
		*place = place_of(&reader, &operand, type);
	return !reader.problem ||
	       diag_error(context->diag, at, "cannot read the marker's operand %s: %s", text,
			  reader.problem);
}
