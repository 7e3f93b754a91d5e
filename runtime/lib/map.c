// SPDX-License-Identifier: GPL-2.0-or-later
/* Changing arrays. Handler context; script/map.h says what protects them. */
#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/processor.h>

#include "script/map.h"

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
		tw_map_unlink(map, map->shape, map->oldest);
	}
	return tw_map_link(map, map->shape, tw_map_take_free(map), keys, hash);
}

static noinline struct tw_entry *tw_map_add_shared(struct tw_context *c, struct tw_map *map,
						   const union tw_value *keys, unsigned int hash)
{
	struct tw_entry *entry;

	/* The holder waits for nothing, but another session's NMI may hold it up. */
	if (!tw_lock_write(c, &map->insert_lock))
		return NULL;
	entry = tw_map_find_hashed(map, map->shape, keys, hash);
	if (!entry)
		entry = tw_map_add(c, map, keys, hash);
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

/* An array of the default size costs nothing, and MAXACTION still bounds a handler's time. */
long tw_map_pass_cost(const struct tw_map *map, long sorted)
{
	long visits = map->count * (1 + ilog2(clamp(sorted, 0L, map->count) + 1) / 2);

	if (TW_SHAPE_HOLDS(map->shape) == TW_HOLDS_STATS)
		visits *= 1 + nr_cpu_ids / 8;
	return visits / TW_STEPS_PER_ACTION;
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

		tw_map_unlink(map, map->shape, entry);
		entry = newer;
	}
}
