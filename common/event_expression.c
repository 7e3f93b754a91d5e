// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/event_expression.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
	const char *word;
	unsigned operands;
} forms[EXPR_OPS] = {
	[EXPR_TABLE] = { "table" },
	[EXPR_AS_UNSIGNED] = { "unsigned", 2 },
	[EXPR_AS_SIGNED] = { "signed", 2 },
	[EXPR_ADD] = { "+", 2 },
	[EXPR_SUBTRACT] = { "-", 2 },
	[EXPR_MULTIPLY] = { "*", 2 },
	[EXPR_DIVIDE] = { "/", 2 },
	[EXPR_DIVIDE_UNSIGNED] = { "u/", 2 },
	[EXPR_REMAINDER] = { "%", 2 },
	[EXPR_REMAINDER_UNSIGNED] = { "u%", 2 },
	[EXPR_SHIFT_LEFT] = { "<<", 2 },
	[EXPR_SHIFT_RIGHT] = { ">>", 2 },
	[EXPR_SHIFT_RIGHT_UNSIGNED] = { "u>>", 2 },
	[EXPR_AND] = { "&", 2 },
	[EXPR_OR] = { "|", 2 },
	[EXPR_XOR] = { "^", 2 },
	[EXPR_EQUAL] = { "==", 2 },
	[EXPR_LESS] = { "<", 2 },
	[EXPR_LESS_UNSIGNED] = { "u<", 2 },
	[EXPR_CHOOSE] = { "?", 3 },
	[EXPR_JOIN] = { ".", 2 },
	[EXPR_NAME] = { "name", 2 },
	[EXPR_FLAGS] = { "flags", 3 },
	[EXPR_ARRAY] = { "array", 2 },
	[EXPR_BYTES_OF] = { "bytes", 2 },
	[EXPR_FROM] = { "from", 2 },
	[EXPR_FIRST] = { "first", 2 },
	[EXPR_WORD] = { "word", 2 },
	[EXPR_LENGTH] = { "length", 1 },
	[EXPR_NOTATION] = { "notation", 2 },
};

int64_t expression_arithmetic(enum expression_op op, int64_t left, int64_t right)
{
	uint64_t a = left, b = right;
	unsigned unused_bits = b && b < 8 ? 64 - 8 * b : 0;

	switch (op) {
	case EXPR_AS_UNSIGNED:
		return (int64_t)(a << unused_bits >> unused_bits);
	case EXPR_AS_SIGNED:
		return (int64_t)(a << unused_bits) >> unused_bits;
	case EXPR_ADD:
		return (int64_t)(a + b);
	case EXPR_SUBTRACT:
		return (int64_t)(a - b);
	case EXPR_MULTIPLY:
		return (int64_t)(a * b);
	case EXPR_DIVIDE:
		return right == -1 ? (int64_t)-a : right ? left / right : 0;
	case EXPR_DIVIDE_UNSIGNED:
		return b ? (int64_t)(a / b) : 0;
	case EXPR_REMAINDER:
		return right && right != -1 ? left % right : 0;
	case EXPR_REMAINDER_UNSIGNED:
		return b ? (int64_t)(a % b) : 0;
	case EXPR_SHIFT_LEFT:
		return (int64_t)(a << (b & 63));
	case EXPR_SHIFT_RIGHT:
		return left >> (b & 63);
	case EXPR_SHIFT_RIGHT_UNSIGNED:
		return (int64_t)(a >> (b & 63));
	case EXPR_AND:
		return left & right;
	case EXPR_OR:
		return left | right;
	case EXPR_XOR:
		return left ^ right;
	case EXPR_EQUAL:
		return left == right;
	case EXPR_LESS:
		return left < right;
	default:
		return a < b;
	}
}

static void write_text(struct strbuf *out, const char *text)
{
	strbuf_putc(out, '\'');
	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		strbuf_printf(out, *at <= ' ' || *at == '\\' ? "\\%02x" : "%c", *at);
}

void expression_write(struct strbuf *out, const struct event_expression *expression)
{
	if (expression->op == EXPR_NUMBER)
		strbuf_printf(out, "%" PRId64, expression->number);
	else if (expression->op == EXPR_TEXT)
		write_text(out, expression->text);
	else if (expression->op == EXPR_FIELD)
		strbuf_printf(out, "$%" PRId64, expression->number);
	else
		strbuf_puts(out, forms[expression->op].word);
	if (expression->op == EXPR_TABLE)
		strbuf_printf(out, " %u", expression->operands.count);
	vec_for_each(operand, &expression->operands) {
		strbuf_putc(out, ' ');
		expression_write(out, operand);
	}
}

struct expression_reader {
	struct arena *arena;
	struct strings words;
	unsigned next, field_count;
};

static const char *next_word(struct expression_reader *reader)
{
	return reader->next < reader->words.count ? reader->words.items[reader->next++] : "";
}

static const char *read_text(struct arena *arena, const char *word)
{
	STRBUF(text);

	for (; *word; word++) {
		unsigned char byte = *word;

		if (byte == '\\' && word[1] && word[2] && sscanf(word + 1, "%2hhx", &byte) == 1)
			word += 2;
		strbuf_putc(&text, byte);
	}
	return strbuf_finish(&text, arena);
}

static struct event_expression *read_one(struct expression_reader *reader, unsigned depth)
{
	struct event_expression *read = arena_alloc(reader->arena, sizeof(*read));
	const char *word = next_word(reader);
	int64_t count;

	if (parse_number(word, &read->number))
		return read;
	if (*word == '\'') {
		*read = (struct event_expression){ .op = EXPR_TEXT,
						   .text = read_text(reader->arena, word + 1) };
		return read;
	}
	if (*word == '$') {
		read->op = EXPR_FIELD;
		return parse_number(word + 1, &read->number) &&
				       (uint64_t)read->number < reader->field_count ?
			       read :
			       NULL;
	}
	for (read->op = EXPR_TABLE; !streq(forms[read->op].word, word);)
		if (++read->op == EXPR_OPS)
			return NULL;
	count = forms[read->op].operands;
	if (depth == EXPRESSION_DEPTH_MAX ||
	    (read->op == EXPR_TABLE && !parse_number(next_word(reader), &count)))
		return NULL;
	while (count-- > 0) {
		vec_push(reader->arena, &read->operands, read_one(reader, depth + 1));
		if (!vec_last(&read->operands))
			return NULL;
	}
	return read;
}

struct event_expression *expression_read(struct arena *arena, const char *text,
					 unsigned field_count)
{
	struct expression_reader reader = { .arena = arena,
					    .words = strings_split(arena, text, " "),
					    .field_count = field_count };
	struct event_expression *read = read_one(&reader, 0);

	return reader.next == reader.words.count ? read : NULL;
}
