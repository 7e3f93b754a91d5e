/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Globals that traced events only add to. Each context remembers the rows that it has used lately, and
 * keeps what it adds to numbers to itself, under its own share's lock. A handler that needs totals, or
 * may remove a row, holds every share's lock and settles them first.
 */
#ifndef TW_SCRIPT_SPREAD_H
#define TW_SCRIPT_SPREAD_H

#include "map.h"

#define TW_RECENT_BITS 7

/* While it is not in use, its key is one that belongs in another. */
struct tw_recent {
	long key; /* a number, the address of a string that never changes, or an entry's */
	void *target; /* a part of statistics, or an entry's number; NULL while it is not in use */
	long pending;
	struct tw_recent *next_used;
};

tw_inline struct tw_recent *tw_recent_for(const struct tw_stat_share *share, long key)
{
	unsigned int mixed = (unsigned int)key * 0x61c88647U;

	return (struct tw_recent *)((char *)share->recents +
				    (mixed >> (32 - TW_RECENT_BITS)) * sizeof(struct tw_recent));
}

void tw_recents_init(struct tw_stat_share *share);
void tw_recent_replace(struct tw_stat_share *share, long key, void *target, long pending);
void tw_settle_rows(const struct tw_stats *stats);
void tw_settle_number(const struct tw_stats *stats, long *number);

tw_inline void tw_tally_number(struct tw_context *c, const struct tw_stats *stats, long value)
{
	tw_own_share(c, stats)->pending += value;
}

tw_inline void tw_tally_entry(struct tw_context *c, struct tw_map *map, struct tw_entry *entry,
			      long value)
{
	struct tw_stat_share *share = tw_own_share(c, &map->stats);
	struct tw_recent *recent = tw_recent_for(share, (long)entry);

	if (tw_likely(recent->key == (long)entry))
		recent->pending += value;
	else
		tw_recent_replace(share, (long)entry, &TW_ENTRY_LONG(entry), value);
}

tw_inline _Bool tw_add_anew(struct tw_context *c, struct tw_map *map, unsigned long shape, int kept,
			    long key, long value)
{
	const union tw_value keys[] = { { key } };
	struct tw_entry *entry = tw_map_place(c, map, shape, keys);
	_Bool is_tally = TW_SHAPE_HOLDS(shape) == TW_HOLDS_TALLY;
	void *target = entry;

	if (entry)
		target = is_tally ? (void *)&TW_ENTRY_LONG(entry) :
				    tw_map_own_part(c, map, shape, entry);
	if (tw_unlikely(!target))
		return 0;
	tw_recent_replace(tw_own_share(c, &map->stats), key, target, is_tally ? value : 0);
	if (!is_tally)
		tw_stat_add(&map->stats, target, value, kept);
	return 1;
}

/* For an array with one key, defines NAME_add(). If that gives false, the run has failed. */
#define TW_DEFINE_ADD(name, shape, kept)                                                        \
	tw_apart tw_unguarded _Bool name##_add_anew(struct tw_context *c, long key, long value, \
						    const char *where)                          \
	{                                                                                       \
		if (tw_likely(tw_add_anew(c, &(name), shape, kept, key, value)))                \
			return 1;                                                               \
		tw_locate(c, where);                                                            \
		return 0;                                                                       \
	}                                                                                       \
	static inline _Bool name##_add(struct tw_context *c, long key, long value,              \
				       const char *where)                                       \
	{                                                                                       \
		struct tw_recent *recent = tw_recent_for(tw_own_share(c, &(name).stats), key);  \
                                                                                                \
		if (tw_unlikely(recent->key != key))                                            \
			return name##_add_anew(c, key, value, where);                           \
		if (TW_SHAPE_HOLDS(shape) == TW_HOLDS_TALLY)                                    \
			recent->pending += value;                                               \
		else                                                                            \
			tw_stat_add(&(name).stats, recent->target, value, kept);                \
		return 1;                                                                       \
	}

#endif
