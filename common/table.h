/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A hash table from strings to pointers, in an arena. A zeroed one is empty. Keys are not copied. */
#ifndef TW_COMMON_TABLE_H
#define TW_COMMON_TABLE_H

#include "common/vec.h"

struct table_slot {
	const char *key;
	void *value;
};

struct table {
	struct table_slot *slots;
	size_t count;
	size_t room;
};

void *table_get(const struct table *table, const char *key);
void table_put(struct arena *arena, struct table *table, const char *key, const void *value);

/* The keys, sorted. */
struct strings table_keys(struct arena *arena, const struct table *table);

#endif
