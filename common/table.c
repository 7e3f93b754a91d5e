// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/table.h"

#include <xxhash.h>

static struct table_slot *find_slot(const struct table *table, const char *key)
{
	size_t at = XXH3_64bits(key, strlen(key));

	for (;; at++) {
		struct table_slot *slot = &table->slots[at & (table->room - 1)];

		if (!slot->key || streq(slot->key, key))
			return slot;
	}
}

void *table_get(const struct table *table, const char *key)
{
	return table->count ? find_slot(table, key)->value : NULL;
}

static void grow(struct arena *arena, struct table *table)
{
	struct table old = *table;

	table->room = MAX(4, old.room * 2);
	table->slots = arena_alloc(arena, table->room * sizeof(*table->slots));
	for (size_t i = 0; i < old.room; i++)
		if (old.slots[i].key)
			*find_slot(table, old.slots[i].key) = old.slots[i];
}

void table_put(struct arena *arena, struct table *table, const char *key, const void *value)
{
	struct table_slot *slot;

	if (table->count * 4 >= table->room * 3)
		grow(arena, table);
	slot = find_slot(table, key);
	table->count += !slot->key;
	*slot = (struct table_slot){ .key = key, .value = (void *)value };
}

struct strings table_keys(struct arena *arena, const struct table *table)
{
	struct strings keys = {};

	for (size_t i = 0; i < table->room; i++)
		if (table->slots[i].key)
			vec_push(arena, &keys, table->slots[i].key);
	strings_sort(&keys);
	return keys;
}
