// SPDX-License-Identifier: GPL-2.0-or-later
/* Adding to arrays. Handler context; script/map.h says what protects them. */
#include "core/gate.h"
#include "core/map_tables.h"
#include "state/reserve.h"

static void tw_map_refuse_as_full(struct tw_context *c, const struct tw_map *map)
{
	if (map->sized || map->grows)
		tw_error(c, "Array overflow, check size limit (%ld)", map->capacity);
	else
		tw_error(c, "Array overflow, check MAXMAPENTRIES");
	tw_advise(c, " ('%s' is full at %ld elements%s)", map->name, map->capacity,
		  map->grows ? "" :
		  map->sized ? "; declare it larger, or with no size" :
			       "; without -DMAXMAPENTRIES it would grow");
}

static void *tw_map_take(struct tw_context *c, const struct tw_map *map, size_t size,
			 enum tw_sharing sharing)
{
	void *memory = tw_reserve_take(tw_cpu_of(c), size, sharing);

	if (likely(memory))
		return memory;
	if (tw_reserve_is_at_limit()) {
		tw_error(c, "Array overflow, check STP_MAXMEMORY");
		tw_advise(
			c,
			" ('%s' has %ld elements, and the script has all the memory that it may take)",
			map->name, map->count);
	} else {
		atomic_long_inc(&tw_state.unstored_rows);
		tw_gate_abandon(tw_cpu_of(c), "Array overflow, since it could not grow in time");
	}
	return NULL;
}

/* The last slot is for all contexts that have none of their own, and stays empty. */
struct tw_stat *tw_map_add_part(struct tw_context *c, struct tw_map *map, struct tw_entry *entry)
{
	struct tw_stat *part = smp_load_acquire(&TW_ENTRY_PARTS(entry));

	while (part && part->share != c->share)
		part = part->next;
	if (part)
		return part;
	part = tw_map_take(c, map, map->stats.part_size, TW_PRIVATE);
	if (!part)
		return NULL;
	part->share = c->share;
	tw_stat_join(&TW_ENTRY_PARTS(entry), part);
	if (c->slot < tw_state.slot_count)
		TW_ENTRY_SLOTS(entry, map->shape)[c->slot] = part;
	return part;
}

static bool tw_map_make_free_entry(struct tw_context *c, struct tw_map *map)
{
	if (map->count < map->capacity)
		map->free = map->grows ? tw_map_take(c, map, map->entry_size, TW_SHARED) :
					 tw_room_take(&map->room, map->entry_size);
	else if (map->wraps)
		tw_map_unlink(c, map, map->shape, map->oldest);
	else
		tw_map_refuse_as_full(c, map);
	return map->free;
}

static struct tw_entry *tw_map_add(struct tw_context *c, struct tw_map *map,
				   const union tw_value *keys, unsigned int hash)
{
	struct tw_entry *entry;

	if (!map->free && !tw_map_make_free_entry(c, map))
		return NULL;
	entry = map->free;
	/* No element of statistics is left without a sample. */
	if (TW_SHAPE_HOLDS(map->shape) == TW_HOLDS_STATS && !tw_map_add_part(c, map, entry))
		return NULL;
	map->free = entry->chain;
	return tw_map_link(map, map->shape, entry, keys, hash);
}

static struct tw_entry *tw_map_find_or_add(struct tw_context *c, struct tw_map *map,
					   const union tw_value *keys, unsigned int hash)
{
	bool may_exist = TW_SHAPE_IS_SHARED(map->shape) || map->old_table.buckets;
	struct tw_entry *entry = may_exist ? tw_map_find_hashed(map, map->shape, keys, hash) : NULL;

	if (map->grows && unlikely(tw_map_table_needs_care(map)) && !tw_map_tend_table(c, map))
		return NULL;
	return entry ?: tw_map_add(c, map, keys, hash);
}

struct tw_entry *tw_map_insert(struct tw_context *c, struct tw_map *map, const union tw_value *keys,
			       unsigned int hash)
{
	/* The session's context runs alone, and may sleep. */
	bool locks = TW_SHAPE_IS_SHARED(map->shape) && !tw_cpu_of(c)->may_sleep;
	struct tw_entry *entry;

	/* The holder waits for nothing, but another session's NMI may hold it up. */
	if (locks && !tw_lock_write(c, &map->insert_lock))
		return NULL;
	entry = tw_map_find_or_add(c, map, keys, hash);
	if (locks)
		tw_unlock_write(c, &map->insert_lock);
	return entry;
}
