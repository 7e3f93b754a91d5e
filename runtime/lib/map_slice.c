// SPDX-License-Identifier: GPL-2.0-or-later
/* Passes over arrays. Handler context, holding the array's lock. */
#include <linux/types.h>

#include "script/map.h"

#define TW_STEPS_PER_VISIT 16
#define TW_STEPS_PER_KEY 14
#define TW_STEPS_PER_REMOVAL 48
#define TW_VISITS_AT_ONCE 64

unsigned long tw_slice_visit_cost(const struct tw_map *map, const union tw_value *keys,
				  unsigned int which)
{
	unsigned long steps = TW_STEPS_PER_VISIT;

	for (int i = 0; i < TW_SHAPE_KEYS(map->shape); i++) {
		steps += TW_STEPS_PER_KEY;
		if ((which >> i & 1) && TW_SHAPE_IS_STRING(map->shape, i))
			steps += 2 * TW_STEPS_PER_KEY + tw_string_length(keys[i].string) * 2;
	}
	return steps;
}

struct tw_entry *tw_slice_next(struct tw_context *c, const struct tw_map *map,
			       struct tw_entry *from, const union tw_value *keys,
			       unsigned int which)
{
	long visits = 0;

	for (; from && which && !tw_entry_matches(from, map->shape, keys, which);
	     from = from->newer)
		if (visits++ % TW_VISITS_AT_ONCE == 4 &&
		    !tw_charge(c, TW_VISITS_AT_ONCE * tw_slice_visit_cost(map, keys, which)))
			return NULL;
	return from;
}

void tw_slice_remove(struct tw_context *c, struct tw_map *map, const union tw_value *keys,
		     unsigned int which)
{
	unsigned long steps =
		TW_STEPS_PER_REMOVAL + (which ? 4 * tw_slice_visit_cost(map, keys, which) : 0);
	struct tw_entry *entry = map->oldest;

	for (long removed = 1; !c->last_error; removed++) {
		struct tw_entry *newer;

		entry = which ? tw_slice_next(c, map, entry, keys, which) : entry;
		if (!entry)
			return;
		newer = entry->newer;
		tw_map_unlink(c, map, map->shape, entry);
		entry = newer;
		if (removed % TW_VISITS_AT_ONCE == 8)
			tw_charge(c, TW_VISITS_AT_ONCE * steps);
	}
}
