// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nothing points to the tables, so they are found by their shape. Each starts on an 8-byte
 * boundary, and they come in this order:
 *
 *   [offsets, base]  count  names  markers  [order]  tokens  token index  [offsets, base]
 *
 * The offsets and their base are at one end or the other.
 */
#include "target/kallsyms.h"

#define TOKEN_COUNT 256
#define NAME_MAX_BYTES 512
#define SYMBOLS_MIN 1000
#define NAMES_SEARCHED ((size_t)32 << 20)
#define KERNEL_HALF 0xffff000000000000ULL

struct tables {
	const unsigned char *image;
	size_t size;
	size_t tokens, token_index, names, offsets;
	uint32_t count;
	uint64_t base;
};

static size_t align8(size_t offset)
{
	return (offset + 7) & ~(size_t)7;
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
	tables->token_index = align8(at);
	tables->tokens = digits - read_number(tables, tables->token_index + 2 * (size_t)'0', 2);
	if (tables->token_index + 2 * (size_t)TOKEN_COUNT > tables->size ||
	    tables->tokens >= digits || tables->tokens % 8)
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
	return read_number(tables, align8(at), 8) == (uint64_t)second_marker << 32;
}

static bool find_names(struct tables *tables)
{
	for (size_t at = tables->tokens; at >= 8 && tables->tokens - at < NAMES_SEARCHED;) {
		uint64_t count = read_number(tables, at -= 8, 8);

		if (count < SYMBOLS_MIN || count > (tables->tokens - at) / 4)
			continue;
		tables->count = count;
		tables->names = at + 8;
		if (names_fit(tables))
			return true;
	}
	return false;
}

static bool offsets_fit(struct tables *tables, size_t offsets)
{
	int32_t previous = 0;

	tables->offsets = offsets;
	tables->base = read_number(tables, align8(offsets + 4 * (size_t)tables->count), 8);
	/* They ascend; or descend, where they are stored negated. */
	for (size_t i = tables->count / 2; i < tables->count / 2 + SYMBOLS_MIN / 4; i++) {
		int32_t offset = (int32_t)read_number(tables, offsets + 4 * i, 4);

		offset = offset < 0 ? ~offset : offset;
		if (!offset || offset < previous)
			return false;
		previous = offset;
	}
	/* A relocatable image leaves the base as 0. */
	return tables->base >= KERNEL_HALF || !tables->base;
}

static void visit_all(const struct tables *tables, kallsyms_visitor *visit, void *data)
{
	/* Where per-CPU symbols are absolute, they are the positive ones, and the rest are negated. */
	bool negated = (int32_t)read_number(
			       tables, tables->offsets + 4 * (size_t)(tables->count - 1), 4) < 0;
	size_t at = tables->names;

	for (size_t i = 0; i < tables->count; i++) {
		int32_t offset = (int32_t)read_number(tables, tables->offsets + 4 * i, 4);
		char name[NAME_MAX_BYTES + 2] = "", *end = name;

		for (size_t length = read_length(tables, &at); length; length--) {
			size_t token = read_number(
				tables, tables->token_index + 2 * (size_t)tables->image[at++], 2);

			for (const unsigned char *byte = tables->image + tables->tokens + token;
			     *byte && end <= name + NAME_MAX_BYTES;)
				*end++ = (char)*byte++;
		}
		visit(data, name + 1, name[0],
		      !negated	  ? tables->base + (uint32_t)offset :
		      offset >= 0 ? (uint64_t)offset :
				    tables->base - 1 - offset);
	}
}

bool kallsyms_decode(const char *image, size_t size, kallsyms_visitor *visit, void *data)
{
	static const char digits[] = { '0', 0, '1', 0, '2', 0, '3', 0, '4', 0,
				       '5', 0, '6', 0, '7', 0, '8', 0, '9', 0 };
	struct tables tables = { (const unsigned char *)image, size };

	for (const char *at = image;
	     size && (at = memmem(at, image + size - at, digits, sizeof(digits))); at++) {
		if (!find_tokens(&tables, at - image) || !find_names(&tables))
			continue;
		if (offsets_fit(&tables, tables.token_index + 2 * (size_t)TOKEN_COUNT) ||
		    offsets_fit(&tables, tables.names - 16 - align8(4 * (size_t)tables.count))) {
			visit_all(&tables, visit, data);
			return true;
		}
	}
	return false;
}
