// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/event_text.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>

#include "recording/kernel_notation.h"

#define NULL_TEXT "(null)"
#define ERRNO_MAX 4095

/* A number, or else bytes with a NUL after them. */
struct value {
	int64_t number;
	const char *bytes;
	size_t size;
};

struct evaluation {
	struct arena *arena;
	const struct record *record;
	const struct text_maker *maker;
};

static struct value text_value(const char *text)
{
	return (struct value){ .number = !streq(text, NULL_TEXT),
			       .bytes = text,
			       .size = strlen(text) };
}

static struct value bytes_value(struct arena *arena, const void *bytes, size_t size)
{
	char *copy = arena_alloc(arena, size + 1);

	return (struct value){ .number = 1,
			       .bytes = size ? memcpy(copy, bytes, size) : copy,
			       .size = size };
}

static const char *text_of(struct value value)
{
	return value.bytes ?: NULL_TEXT;
}

static const char *name_of(struct arena *arena, uint64_t number,
			   const struct expression_list *table)
{
	for (unsigned i = 0; i + 1 < table->count; i += 2)
		if ((uint64_t)table->items[i]->number == number && table->items[i + 1]->text)
			return table->items[i + 1]->text;
	return arena_printf(arena, "0x%" PRIx64, number);
}

static const char *flags_of(struct arena *arena, uint64_t flags,
			    const struct expression_list *table, const char *delimiter)
{
	const char *before = "";
	STRBUF(text);

	for (unsigned i = 0; flags && i + 1 < table->count; i += 2) {
		uint64_t mask = table->items[i]->number;

		if ((flags & mask) != mask)
			continue;
		flags &= ~mask;
		strbuf_printf(&text, "%s%s", before, table->items[i + 1]->text ?: "");
		before = delimiter;
	}
	if (flags)
		strbuf_printf(&text, "%s0x%" PRIx64, before, flags);
	return strbuf_finish(&text, arena);
}

/* Bytes are recorded as "7f000001", and wider elements as "{0x1,0x2}". */
static struct value array_of(struct arena *arena, const char *text, uint64_t element_size)
{
	STRBUF(bytes);

	for (; element_size == 1 && text[0] && text[1]; text += 2)
		strbuf_putc(&bytes, (int)strtoul((char[]){ text[0], text[1], '\0' }, NULL, 16));
	while (element_size > 1 && (text = strchr(text, 'x'))) {
		uint64_t word = htole64(strtoull(++text, NULL, 16));

		strbuf_add(&bytes, &word, MIN(element_size, sizeof(word)));
	}
	return bytes_value(arena, bytes.data, bytes.length);
}

static const char *place_of(const struct evaluation *evaluation, uint64_t address, bool with_offset)
{
	const char *name = evaluation->maker->name_place(evaluation->maker, address);

	if (!name)
		return arena_printf(evaluation->arena, "0x%" PRIx64, address);
	if (with_offset)
		return name;
	return arena_printf(evaluation->arena, "%.*s%s", (int)strcspn(name, "+ "), name,
			    strchrnul(name, ' '));
}

static const char *error_of(struct arena *arena, int64_t error)
{
	const char *name = error < 0 && error >= -ERRNO_MAX ? strerrorname_np((int)-error) : NULL;

	if (name)
		return arena_printf(arena, "-%s", name);
	return arena_printf(arena, error < 0 && error >= -ERRNO_MAX ? "%" PRId64 : "%016" PRIx64,
			    error);
}

static const char *notation_of(const struct evaluation *evaluation, struct value value,
			       const char *notation)
{
	STRBUF(text);

	if (*notation == 's' || *notation == 'S')
		return place_of(evaluation, value.number, *notation == 'S');
	if (*notation == 'e')
		return error_of(evaluation->arena, value.number);
	kernel_notation_write(&text, notation, value.bytes ?: "", value.size);
	return strbuf_finish(&text, evaluation->arena);
}

static struct value apply(const struct evaluation *evaluation,
			  const struct event_expression *expression, const struct value *operands)
{
	struct arena *arena = evaluation->arena;
	const char *bytes = operands[0].bytes ?: "";
	size_t part = MIN((uint64_t)MAX(operands[1].number, 0), operands[0].size);
	uint64_t word = htole64(operands[0].number);

	switch (expression->op) {
	case EXPR_CHOOSE:
		return operands[operands[0].number ? 1 : 2];
	case EXPR_JOIN:
		return text_value(
			arena_printf(arena, "%s%s", text_of(operands[0]), text_of(operands[1])));
	case EXPR_NAME:
		return text_value(name_of(arena, operands[0].number,
					  &expression->operands.items[1]->operands));
	case EXPR_FLAGS:
		return text_value(flags_of(arena, operands[0].number,
					   &expression->operands.items[1]->operands,
					   operands[2].bytes ?: ""));
	case EXPR_ARRAY:
		return array_of(arena, bytes, operands[1].number);
	case EXPR_BYTES_OF:
		return bytes_value(arena, &word, MIN((uint64_t)operands[1].number, sizeof(word)));
	case EXPR_FROM:
		return (struct value){ .number = 1,
				       .bytes = bytes + part,
				       .size = operands[0].size - part };
	case EXPR_FIRST:
		return bytes_value(arena, bytes, part);
	case EXPR_WORD:
		word = 0;
		memcpy(&word, bytes, MIN(part, sizeof(word)));
		return (struct value){ .number = (int64_t)le64toh(word) };
	case EXPR_LENGTH:
		return (struct value){ .number = (int64_t)operands[0].size };
	case EXPR_NOTATION:
		return text_value(notation_of(evaluation, operands[0], text_of(operands[1])));
	default:
		return (struct value){ .number = expression_arithmetic(expression->op,
								       operands[0].number,
								       operands[1].number) };
	}
}

static struct value evaluate(const struct evaluation *evaluation,
			     const struct event_expression *expression)
{
	const struct record *record = evaluation->record;
	struct value operands[3] = {};

	if (expression->op == EXPR_TEXT)
		return text_value(expression->text);
	if (expression->op == EXPR_FIELD && record->format->types[expression->number] == 's')
		return text_value(record->arguments[expression->number].string);
	if (expression->op == EXPR_FIELD)
		return (struct value){ .number = record->arguments[expression->number].number };
	if (expression->op == EXPR_NUMBER || expression->op == EXPR_TABLE)
		return (struct value){ .number = expression->number };
	vec_for_each(operand, &expression->operands)
		operands[operand_at] = evaluate(evaluation, operand);
	return apply(evaluation, expression, operands);
}

static struct evaluation begin_evaluation(const struct record *record,
					  const struct text_maker *maker)
{
	arena_clear(maker->scratch);
	return (struct evaluation){ .arena = maker->scratch, .record = record, .maker = maker };
}

void record_write_line(struct tw_sink *sink, const struct record *record,
		       const struct text_maker *maker)
{
	const struct event_line *line = record->format->line;
	struct evaluation evaluation;
	union tw_value arguments[TW_FORMAT_ARGS_MAX];

	if (!line) {
		tw_format(sink, record->format->text, record->arguments);
		return;
	}
	evaluation = begin_evaluation(record, maker);
	vec_for_each(argument, &line->arguments) {
		struct value value = evaluate(&evaluation, argument);

		if (line->types[argument_at] == 's')
			arguments[argument_at].string = text_of(value);
		else
			arguments[argument_at].number = value.number;
	}
	tw_format(sink, line->format, arguments);
}

const char *record_field_text(const struct record *record, const struct field *field,
			      const struct text_maker *maker)
{
	struct evaluation evaluation = begin_evaluation(record, maker);

	return text_of(evaluate(&evaluation, field->shown));
}
