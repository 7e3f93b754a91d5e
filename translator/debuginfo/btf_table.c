// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/btf_table.h"

#include <xxhash.h>

#define NAME_BUCKETS 65536

/* In words. */
static const struct {
	unsigned char own, each_item;
} extras[BTF_KINDS] = {
	[BTF_INT] = { .own = 1 },
	[BTF_ARRAY] = { .own = 3 },
	[BTF_STRUCT] = { .each_item = 3 },
	[BTF_UNION] = { .each_item = 3 },
	[BTF_ENUM] = { .each_item = 2 },
	[BTF_PROTOTYPE] = { .each_item = 2 },
	[BTF_VARIABLE] = { .own = 1 },
	[BTF_SECTION] = { .each_item = 3 },
	[BTF_DECLARATION_TAG] = { .own = 1 },
	[BTF_ENUM64] = { .each_item = 3 },
};

const struct btf_type *btf_raw(const struct btf_table *table, uint32_t id)
{
	static const struct btf_type nothing;

	if (id < table->first)
		return table->base ? btf_raw(table->base, id) : &nothing;
	return id < table->end ? table->types.items[id - table->first] : &nothing;
}

const char *btf_name(const struct btf_table *table, uint32_t offset)
{
	if (table->base && offset < table->base->names_size)
		return btf_name(table->base, offset);
	if (table->base)
		offset -= table->base->names_size;
	return offset < table->names_size ? table->names + offset : "";
}

static uint32_t *bucket_of(const struct btf_table *table, const char *name)
{
	return &table->buckets[XXH3_64bits(name, strlen(name)) % NAME_BUCKETS];
}

static bool list_types(struct btf_table *table, struct arena *arena, const char *at, size_t left)
{
	while (left) {
		const struct btf_type *type = (const struct btf_type *)at;
		size_t size;

		if (left < sizeof(*type) || type->kind >= BTF_KINDS)
			return false;
		size = sizeof(*type) +
		       sizeof(uint32_t) * (extras[type->kind].own +
					   (size_t)extras[type->kind].each_item * type->count);
		if (size > left)
			return false;
		vec_push(arena, &table->types, type);
		at += size;
		left -= size;
	}
	return true;
}

static void index_names(struct btf_table *table, struct arena *arena)
{
	table->chain = arena_alloc(arena, table->types.count * sizeof(*table->chain));
	table->buckets = arena_alloc(arena, NAME_BUCKETS * sizeof(*table->buckets));
	for (uint32_t id = table->end - 1; id >= table->first; id--) {
		uint32_t name = btf_raw(table, id)->name, *bucket;

		if (!name)
			continue;
		bucket = bucket_of(table, btf_name(table, name));
		table->chain[id - table->first] = *bucket;
		*bucket = id;
	}
}

bool btf_table_read(struct btf_table *table, struct arena *arena, const void *data, size_t size,
		    const struct btf_table *base)
{
	struct btf_header header;
	const char *types;

	if (!btf_size(data, size))
		return false;
	memcpy(&header, data, sizeof(header));
	*table = (struct btf_table){
		.base = base,
		.first = base ? base->end : 1,
		.names = (const char *)data + header.size + header.names_at,
		.names_size = header.names_size,
	};
	types = (const char *)data + header.size + header.types_at;
	if ((uintptr_t)types % sizeof(uint32_t))
		types = arena_copy(arena, types, header.types_size);
	if ((table->names_size && table->names[table->names_size - 1]) ||
	    !list_types(table, arena, types, header.types_size))
		return false;
	table->end = table->first + table->types.count;
	index_names(table, arena);
	return true;
}

uint32_t btf_next_named(const struct btf_table *table, const char *name, unsigned kinds,
			uint32_t id)
{
	id = id ? table->chain[id - table->first] : *bucket_of(table, name);
	for (; id; id = table->chain[id - table->first]) {
		const struct btf_type *raw = btf_raw(table, id);

		if (kinds >> raw->kind & 1 && streq(btf_name(table, raw->name), name))
			break;
	}
	return id;
}
