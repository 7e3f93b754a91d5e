// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nothing points to the tables, so they are found by their shape. They come in this order:
 *
 *   [offsets, base]  count  names  markers  [order]  tokens  token index  [offsets, [base]]
 *
 * The offsets are at one end or the other. Either each table starts on an 8-byte boundary and they
 * count from the base; or on a 4-byte one, and each counts from its own place.
 */
#include "target/kallsyms.h"

#define TOKEN_COUNT 256
#define NAME_MAX_BYTES 512
#define SYMBOLS_MIN 1000
#define NAMES_SEARCHED ((size_t)32 << 20)
#define KERNEL_HALF 0xffff000000000000ULL

struct tables {
	const unsigned char *image;
	size_t size, alignment;
	size_t tokens, token_index, names, offsets;
	uint32_t count;
	uint64_t start, base;
};

static size_t aligned(const struct tables *tables, size_t offset)
{
	return round_up(offset, tables->alignment);
}

/* 0 outside the image. */
static uint64_t read_number(const struct tables *tables, size_t offset, size_t size)
{
	uint64_t number = 0;

	if (offset < tables->size && size <= tables->size - offset)
		memcpy(&number, tables->image + offset, size);
	return number;
}

/* Every digit occurs in some name, so tokens '0' to '9' stand for themselves. */
static bool find_tokens(struct tables *tables, size_t digits)
{
	size_t at = digits;

	for (int token = '0'; token < TOKEN_COUNT && at < tables->size; token++)
		at += strnlen((const char *)tables->image + at, tables->size - at) + 1;
	tables->token_index = aligned(tables, at);
	tables->tokens = digits - read_number(tables, tables->token_index + 2 * (size_t)'0', 2);
	if (tables->token_index + 2 * (size_t)TOKEN_COUNT > tables->size ||
	    tables->tokens >= digits || tables->tokens % tables->alignment)
		return false;
	at = tables->tokens;
	for (size_t token = 0; token < TOKEN_COUNT; token++) {
		if (tables->tokens + read_number(tables, tables->token_index + 2 * token, 2) != at)
			return false;
		at += strnlen((const char *)tables->image + at, tables->size - at) + 1;
	}
	return true;
}

/* Moves past a name's length, which takes one byte or two, and returns it. */
static size_t read_length(const struct tables *tables, size_t *at)
{
	size_t length = read_number(tables, (*at)++, 1);

	return length & 0x80 ? (length & 0x7f) | read_number(tables, (*at)++, 1) << 7 : length;
}

/* The markers, which follow the names, give the offset of every 256th. */
static bool names_fit(const struct tables *tables)
{
	size_t at = tables->names, second_marker = 0;

	for (uint32_t i = 0; i < tables->count; i++) {
		size_t length;

		if (i == 256)
			second_marker = at - tables->names;
		length = read_length(tables, &at);
		at += length;
		if (!length || length > NAME_MAX_BYTES || at > tables->tokens)
			return false;
	}
	return read_number(tables, aligned(tables, at), 8) == (uint64_t)second_marker << 32;
}

static bool find_names(struct tables *tables)
{
	for (size_t at = tables->tokens;
	     at >= tables->alignment && tables->tokens - at < NAMES_SEARCHED;) {
		uint64_t count;

		at -= tables->alignment;
		count = read_number(tables, at, tables->alignment);
		if (count < SYMBOLS_MIN || count > (tables->tokens - at) / 4)
			continue;
		tables->count = count;
		tables->names = at + tables->alignment;
		if (names_fit(tables))
			return true;
	}
	return false;
}

static int32_t offset_at(const struct tables *tables, size_t index)
{
	return (int32_t)read_number(tables, tables->offsets + 4 * index, 4);
}

static uint64_t address_at(const struct tables *tables, size_t index)
{
	int32_t offset = offset_at(tables, index);

	if (tables->alignment == 4)
		return tables->start + tables->offsets + 4 * index + offset;
	/* Where per-CPU symbols are absolute, they are the positive ones, and the rest are negated. */
	if (offset_at(tables, tables->count - 1) >= 0)
		return tables->base + (uint32_t)offset;
	return offset >= 0 ? (uint64_t)offset : tables->base - 1 - offset;
}

static bool offsets_fit(struct tables *tables, size_t offsets)
{
	size_t first = tables->count / 2;

	tables->offsets = offsets;
	tables->base = read_number(tables, aligned(tables, offsets + 4 * (size_t)tables->count), 8);
	for (size_t i = first; i < first + SYMBOLS_MIN / 4; i++)
		if (!offset_at(tables, i) || address_at(tables, i + 1) < address_at(tables, i))
			return false;
	/* A relocatable image leaves the base as 0. */
	return tables->alignment == 4 || tables->base >= KERNEL_HALF || !tables->base;
}

static void visit_all(const struct tables *tables, kallsyms_visitor *visit, void *data)
{
	size_t at = tables->names;

	for (size_t i = 0; i < tables->count; i++) {
		char name[NAME_MAX_BYTES + 2] = "", *end = name;

		for (size_t length = read_length(tables, &at); length; length--) {
			size_t token = read_number(
				tables, tables->token_index + 2 * (size_t)tables->image[at++], 2);

			for (const unsigned char *byte = tables->image + tables->tokens + token;
			     *byte && end <= name + NAME_MAX_BYTES;)
				*end++ = (char)*byte++;
		}
		visit(data, name + 1, name[0], address_at(tables, i));
	}
}

static bool find_tables(struct tables *tables, size_t digits)
{
	if (!find_tokens(tables, digits) || !find_names(tables))
		return false;
	return offsets_fit(tables, tables->token_index + 2 * (size_t)TOKEN_COUNT) ||
	       offsets_fit(tables, tables->names - 16 - aligned(tables, 4 * (size_t)tables->count));
}

bool kallsyms_decode(const char *image, size_t size, uint64_t start, kallsyms_visitor *visit,
		     void *data)
{
	static const char digits[] = { '0', 0, '1', 0, '2', 0, '3', 0, '4', 0,
				       '5', 0, '6', 0, '7', 0, '8', 0, '9', 0 };
	struct tables tables = { .image = (const unsigned char *)image,
				 .size = size,
				 .start = start };

	for (const char *at = image;
	     size && (at = memmem(at, image + size - at, digits, sizeof(digits))); at++) {
		for (tables.alignment = 8; tables.alignment >= 4; tables.alignment /= 2) {
			if (find_tables(&tables, at - image)) {
				visit_all(&tables, visit, data);
				return true;
			}
		}
	}
	return false;
}
