/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Arrays: chained hash tables. The global's lock protects one. An array of statistics is the
 * exception: its keys are shared, each CPU has its own part of a value, and `<<<` looks keys up with
 * no shared lock. That is safe because entries are only added or moved meanwhile, under insert_lock,
 * and a look-up that fails is repeated under that lock; removal holds every CPU's lock.
 */
#ifndef TW_SCRIPT_MAP_H
#define TW_SCRIPT_MAP_H

#include "shared/value.h"
#include "stat.h"
#include "text.h"

#define TW_MAX_KEYS 9

/* A tally is a number that events only add to. Its keys are shared as those of statistics are. */
enum tw_holds { TW_HOLDS_LONG, TW_HOLDS_STRING, TW_HOLDS_STATS, TW_HOLDS_TALLY };

/* An array's type. It is a constant in generated C, so the look-up below folds to fit it. */
#define TW_SHAPE(keys, string_keys, holds) ((keys) | (holds) << 4 | (string_keys) << 8)
#define TW_SHAPE_KEYS(shape) ((int)((shape)&15))
#define TW_SHAPE_HOLDS(shape) ((shape) >> 4 & 3)
#define TW_SHAPE_IS_SHARED(shape) (TW_SHAPE_HOLDS(shape) >= TW_HOLDS_STATS)
#define TW_SHAPE_IS_STRING(shape, key) ((shape) >> (8 + (key)) & 1)

struct tw_entry {
	struct tw_entry *chain; /* in its bucket, or among the free entries */
	struct tw_entry *older, *newer;
	unsigned int hash;
	unsigned int age; /* while it is sorted: ties keep the order of insertion */
	char data[]; /* the value; the keys; for statistics, a part for each slot; its sort nodes */
};

struct tw_sort_node {
	struct tw_sort_node *child, *sibling;
	union tw_value key;
};

/* It is only ever replaced by a larger one, and the buckets are stored first. */
struct tw_table {
	struct tw_entry **buckets;
	unsigned long mask;
};

struct tw_map {
	struct tw_table table;
	struct tw_table old_table; /* has no buckets once all its entries have moved */
	struct tw_stats stats;
	unsigned long shape;
	long capacity;
	long sort_levels; /* how deeply sorted loops over it nest */
	_Bool sized; /* by its declaration */
	_Bool grows;
	_Bool wraps;
	_Bool is_spread;
	const char *name;
	unsigned long entry_size, sort_nodes_offset;

	struct tw_lock insert_lock __attribute__((__aligned__(TW_CACHE_LINE)));
	struct tw_entry *oldest, *newest, *free;
	long count;
	struct tw_room room; /* for entries, unless it grows */
	unsigned long buckets_moved; /* of the old table */
	struct tw_table next_table; /* process context stores this, and a handler takes it */
	_Bool wants_table;
};

tw_inline unsigned long tw_key_offset(unsigned long shape, int key)
{
	unsigned long offset = TW_SHAPE_HOLDS(shape) == TW_HOLDS_STRING ? TW_STRING_ROOM : 8;

#pragma GCC unroll 9
	for (int i = 0; i < key; i++)
		offset += TW_SHAPE_IS_STRING(shape, i) ? TW_STRING_ROOM : 8;
	return offset;
}

#define TW_ENTRY_LONG(entry) (*(long *)(entry)->data)
#define TW_ENTRY_STRING(entry) ((entry)->data)
#define TW_ENTRY_PARTS(entry) (*(struct tw_stat **)(entry)->data)
#define TW_ENTRY_SLOTS(entry, shape) \
	((struct tw_stat **)TW_KEY_STRING(entry, shape, TW_SHAPE_KEYS(shape)))
#define TW_KEY_STRING(entry, shape, key) ((entry)->data + tw_key_offset(shape, key))
#define TW_KEY_LONG(entry, shape, key) (*(long *)TW_KEY_STRING(entry, shape, key))

tw_inline unsigned long tw_hash_mix(unsigned long hash, unsigned long word)
{
	return ((hash >> 32 | hash << 32) ^ word) * 0x9e3779b97f4a7c15UL;
}

tw_inline unsigned int tw_map_hash(unsigned long shape, const union tw_value *keys)
{
	unsigned long hash = 0;

#pragma GCC unroll 9
	for (int i = 0; i < TW_SHAPE_KEYS(shape); i++) {
		const tw_word *word = (const tw_word *)keys[i].string;

		if (!TW_SHAPE_IS_STRING(shape, i)) {
			hash = tw_hash_mix(hash, keys[i].number);
			continue;
		}
		for (; !tw_word_ends(*word); word++)
			hash = tw_hash_mix(hash, *word);
		hash = tw_hash_mix(hash, tw_word_trim(*word, tw_word_ends(*word)));
	}
	/* A product's best bits are its highest, and the bucket is chosen by the lowest. */
	return (unsigned int)__builtin_bswap64(hash);
}

/* Compares the keys whose bits are set in @which. */
tw_inline _Bool tw_entry_matches(const struct tw_entry *entry, unsigned long shape,
				 const union tw_value *keys, unsigned int which)
{
#pragma GCC unroll 9
	for (int i = 0; i < TW_SHAPE_KEYS(shape); i++) {
		if (!(which >> i & 1))
			continue;
		if (TW_SHAPE_IS_STRING(shape, i) ?
			    !tw_string_equals_copy(keys[i].string, TW_KEY_STRING(entry, shape, i)) :
			    keys[i].number != TW_KEY_LONG(entry, shape, i))
			return 0;
	}
	return 1;
}

/* Only shared keys are looked up while the table may change. */
#define TW_TABLE_LOAD(shape, place) \
	(TW_SHAPE_IS_SHARED(shape) ? __atomic_load_n(&(place), __ATOMIC_ACQUIRE) : (place))

tw_inline struct tw_entry *tw_table_find(const struct tw_table *table, _Bool may_be_absent,
					 unsigned long shape, const union tw_value *keys,
					 unsigned int hash)
{
	unsigned long bucket = hash & TW_TABLE_LOAD(shape, table->mask);
	struct tw_entry **buckets = TW_TABLE_LOAD(shape, table->buckets), *entry;

	if (may_be_absent && tw_likely(!buckets))
		return (void *)0;
	entry = TW_TABLE_LOAD(shape, buckets[bucket]);
	while (entry && !((shape >> 8 == 0 || entry->hash == hash) &&
			  tw_entry_matches(entry, shape, keys, ~0U)))
		entry = entry->chain;
	return entry;
}

tw_inline struct tw_entry *tw_map_find_hashed(const struct tw_map *map, unsigned long shape,
					      const union tw_value *keys, unsigned int hash)
{
	return tw_table_find(&map->table, 0, shape, keys, hash) ?:
		       tw_table_find(&map->old_table, 1, shape, keys, hash);
}

/* Makes a free entry an element that holds 0, "" or nothing. */
tw_inline struct tw_entry *tw_map_link(struct tw_map *map, unsigned long shape,
				       struct tw_entry *entry, const union tw_value *keys,
				       unsigned int hash)
{
	struct tw_entry **bucket = &map->table.buckets[hash & map->table.mask];
	char *field = TW_KEY_STRING(entry, shape, 0);

	if (TW_SHAPE_HOLDS(shape) != TW_HOLDS_STATS)
		TW_ENTRY_LONG(entry) = 0;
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
	entry->newer = (void *)0;
	*(map->newest ? &map->newest->newer : &map->oldest) = entry;
	map->newest = entry;
	map->count++;
	/* Pairs with tw_table_find(). */
	__atomic_store_n(bucket, entry, __ATOMIC_RELEASE);
	return entry;
}

/* Empties the old table's bucket for @hash into the new table. Returns how many entries it had. */
long tw_map_move_bucket(struct tw_map *map, unsigned long hash);

/* Accepts NULL. An entry keeps its parts of statistics, for its next use. */
tw_inline void tw_map_unlink(struct tw_context *c, struct tw_map *map, unsigned long shape,
			     struct tw_entry *entry)
{
	struct tw_entry **link;

	if (!entry)
		return;
	if (tw_unlikely(map->old_table.buckets))
		tw_map_move_bucket(map, entry->hash);
	for (link = &map->table.buckets[entry->hash & map->table.mask]; *link != entry;)
		link = &(*link)->chain;
	*link = entry->chain;
	*(entry->older ? &entry->older->newer : &map->oldest) = entry->newer;
	*(entry->newer ? &entry->newer->older : &map->newest) = entry->older;
	entry->chain = map->free;
	map->free = entry;
	map->count--;
	if (TW_SHAPE_HOLDS(shape) == TW_HOLDS_STATS)
		tw_charge_always(c, tw_stat_clear(&map->stats, TW_ENTRY_PARTS(entry)));
}

/* Adds an element. These give NULL if there is no room for it, and the run has then failed. */
struct tw_entry *tw_map_insert(struct tw_context *c, struct tw_map *map, const union tw_value *keys,
			       unsigned int hash);
struct tw_stat *tw_map_add_part(struct tw_context *c, struct tw_map *map, struct tw_entry *entry);

/* Finds or adds an element. One that comes and goes, such as a thread's, reuses an entry in line. */
tw_inline struct tw_entry *tw_map_place(struct tw_context *c, struct tw_map *map,
					unsigned long shape, const union tw_value *keys)
{
	unsigned int hash = tw_map_hash(shape, keys);
	struct tw_entry *entry = tw_table_find(&map->table, 0, shape, keys, hash);

	if (tw_likely(entry))
		return entry;
	if (TW_SHAPE_IS_SHARED(shape) || !map->free || map->old_table.buckets)
		return tw_map_insert(c, map, keys, hash);
	entry = map->free;
	map->free = entry->chain;
	return tw_map_link(map, shape, entry, keys, hash);
}

/* This context's part of an element of statistics. */
tw_inline struct tw_stat *tw_map_own_part(struct tw_context *c, struct tw_map *map,
					  unsigned long shape, struct tw_entry *entry)
{
	struct tw_stat *part = TW_ENTRY_SLOTS(entry, shape)[c->slot];

	return tw_likely(part) ? part : tw_map_add_part(c, map, entry);
}

#define TW_DEFINE_MAP_FUNCTIONS(storage, prefix, name, shape)                                     \
	storage struct tw_entry *prefix##_find(const union tw_value *keys)                        \
	{                                                                                         \
		return tw_map_find_hashed(&(name), shape, keys, tw_map_hash(shape, keys));        \
	}                                                                                         \
	storage struct tw_entry *prefix##_place(struct tw_context *c, const union tw_value *keys) \
	{                                                                                         \
		return tw_map_place(c, &(name), shape, keys);                                     \
	}                                                                                         \
	storage void prefix##_remove(struct tw_context *c, struct tw_entry *entry)                \
	{                                                                                         \
		tw_map_unlink(c, &(name), shape, entry);                                          \
	}

/*
 * Defines NAME_find(), which gives NULL for a missing element, NAME_place() and NAME_remove(). Long
 * bodies call NAME_apart_find() and its kin, which are compiled only once.
 */
#define TW_DEFINE_MAP_ACCESS(name, shape)                         \
	TW_DEFINE_MAP_FUNCTIONS(static inline, name, name, shape) \
	TW_DEFINE_MAP_FUNCTIONS(tw_apart, name##_apart, name, shape)

/*
 * A slice is the entries that match the keys chosen by @which; with none chosen, all of them. What
 * follows may use up the run's budget, and then stops with an error.
 */
struct tw_entry *tw_slice_next(struct tw_context *c, const struct tw_map *map,
			       struct tw_entry *from, const union tw_value *keys,
			       unsigned int which);
void tw_slice_remove(struct tw_context *c, struct tw_map *map, const union tw_value *keys,
		     unsigned int which);

/* The most steps that it takes to see whether an entry is in a slice. */
unsigned long tw_slice_visit_cost(const struct tw_map *map, const union tw_value *keys,
				  unsigned int which);

struct tw_order {
	int level;
	int column; /* a key's number, or -1 for the value */
	int direction; /* 1 or -1 */
	enum tw_extractor extractor;
};

/* The entry of a slice that sorts next after @previous, which is NULL at first. */
struct tw_entry *tw_slice_next_sorted(struct tw_context *c, struct tw_map *map,
				      const struct tw_order *order, struct tw_entry *previous,
				      const union tw_value *keys, unsigned int which);

#endif
