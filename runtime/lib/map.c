// SPDX-License-Identifier: GPL-2.0-or-later
/* Changing arrays. Handler context; script/map.h says what protects them. */
#include <linux/processor.h>

#include "../script/map.h"

static struct tw_entry *tw_map_take_free(struct tw_map *map)
{
	struct tw_entry *entry = map->free;

	if (entry) {
		map->free = entry->chain;
	} else {
		entry = (struct tw_entry *)(map->entries + map->touched * map->entry_size);
		entry->index = map->touched++;
	}
	return entry;
}

static struct tw_entry *tw_map_add(struct tw_context *c, struct tw_map *map,
				   const union tw_value *keys, unsigned int hash)
{
	struct tw_entry **bucket = &map->buckets[hash & map->bucket_mask], *entry;
	unsigned long shape = map->shape;
	char *field;

	if (unlikely(map->count == map->capacity)) {
		if (!map->wraps) {
			if (map->sized)
				tw_error(c, "Array overflow, check size limit (%ld)",
					 map->capacity);
			else
				tw_error(c, "Array overflow, check MAXMAPENTRIES");
			tw_advise(c, " ('%s' is full at %ld elements; declare it larger%s)",
				  map->name, map->capacity,
				  map->sized ? "" : ", or use -DMAXMAPENTRIES");
			return NULL;
		}
		tw_map_remove(map, map->oldest);
	}
	entry = tw_map_take_free(map);
	TW_ENTRY_LONG(entry) = 0;
	field = TW_KEY_STRING(entry, shape, 0);
	for (int i = 0; i < TW_SHAPE_KEYS(shape); i++) {
		if (TW_SHAPE_IS_STRING(shape, i)) {
			tw_string_copy(field, keys[i].string);
			field += TW_STRING_ROOM;
		} else {
			*(long *)field = keys[i].number;
			field += sizeof(long);
		}
	}
	entry->hash = hash;
	entry->chain = *bucket;
	entry->older = map->newest;
	entry->newer = NULL;
	*(map->newest ? &map->newest->newer : &map->oldest) = entry;
	map->newest = entry;
	map->count++;
	/* Pairs with tw_map_find_hashed(). */
	__atomic_store_n(bucket, entry, __ATOMIC_RELEASE);
	return entry;
}

static noinline struct tw_entry *tw_map_add_shared(struct tw_context *c, struct tw_map *map,
						   const union tw_value *keys, unsigned int hash)
{
	struct tw_entry *entry;

	/* The holder waits for nothing and cannot be interrupted by a handler, so this wait is short. */
	while (!tw_trylock_write(&map->insert_lock))
		cpu_relax();
	entry = tw_map_find_hashed(map, map->shape, keys, hash) ?: tw_map_add(c, map, keys, hash);
	tw_unlock_write(c, &map->insert_lock);
	return entry;
}

struct tw_entry *tw_map_insert(struct tw_context *c, struct tw_map *map, const union tw_value *keys,
			       unsigned int hash)
{
	if (TW_SHAPE_HOLDS(map->shape) == TW_HOLDS_STATS)
		return tw_map_add_shared(c, map, keys, hash);
	return tw_map_add(c, map, keys, hash);
}

void tw_map_remove(struct tw_map *map, struct tw_entry *entry)
{
	struct tw_entry **link;

	if (!entry)
		return;
	for (link = &map->buckets[entry->hash & map->bucket_mask]; *link != entry;)
		link = &(*link)->chain;
	*link = entry->chain;
	*(entry->older ? &entry->older->newer : &map->oldest) = entry->newer;
	*(entry->newer ? &entry->newer->older : &map->newest) = entry->older;
	entry->chain = map->free;
	map->free = entry;
	map->count--;
	if (TW_SHAPE_HOLDS(map->shape) == TW_HOLDS_STATS)
		tw_stat_clear(&map->stats, entry->index);
}

struct tw_entry *tw_slice_next(const struct tw_map *map, struct tw_entry *from,
			       const union tw_value *keys, unsigned int which)
{
	while (from && which && !tw_entry_matches(from, map->shape, keys, which))
		from = from->newer;
	return from;
}

void tw_slice_remove(struct tw_map *map, const union tw_value *keys, unsigned int which)
{
	struct tw_entry *entry = map->oldest;

	while ((entry = tw_slice_next(map, entry, keys, which))) {
		struct tw_entry *newer = entry->newer;

		tw_map_remove(map, entry);
		entry = newer;
	}
}
