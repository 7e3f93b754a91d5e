// SPDX-License-Identifier: GPL-2.0-or-later
#include "globals.h"

#include <linux/log2.h>
#include <linux/uaccess.h>

#include "state/alloc.h"
#include "state/state.h"

#define TW_MAP_CAPACITY_MAX (1L << 30)

static int tw_stats_allocate(struct tw_stats *stats, size_t count, const char *purpose)
{
	stats->stat_size = sizeof(struct tw_stat) + stats->bucket_count * sizeof(long);
	stats->slab_size = ALIGN(TW_STAT_SLAB_HEADER + count * stats->stat_size, TW_CACHE_LINE);
	stats->slabs = tw_alloc(nr_cpu_ids, stats->slab_size, purpose);
	return stats->slabs ? 0 : -ENOMEM;
}

static int tw_map_allocate(struct tw_map *map, const char *purpose)
{
	if (map->capacity < 1 || map->capacity > TW_MAP_CAPACITY_MAX)
		return tw_refuse(-EINVAL, "%s must hold from 1 to %ld elements, not %ld", purpose,
				 TW_MAP_CAPACITY_MAX, map->capacity);
	map->entry_size =
		sizeof(struct tw_entry) + tw_key_offset(map->shape, TW_SHAPE_KEYS(map->shape));
	map->entries = tw_alloc(map->capacity, map->entry_size, purpose);
	if (!map->entries)
		return -ENOMEM;
	map->bucket_mask = roundup_pow_of_two(map->capacity) - 1;
	map->buckets = tw_alloc(map->bucket_mask + 1, sizeof(struct tw_entry *), purpose);
	if (!map->buckets)
		return -ENOMEM;
	map->sorted = tw_alloc(map->sort_levels * map->capacity, sizeof(*map->sorted), purpose);
	if (!map->sorted)
		return -ENOMEM;
	if (TW_SHAPE_HOLDS(map->shape) == TW_HOLDS_STATS)
		return tw_stats_allocate(&map->stats, map->capacity, purpose);
	return 0;
}

int tw_globals_allocate(void)
{
	char purpose[80];
	int error = 0;

	for (size_t i = 0; i < tw_script.global_count && !error; i++) {
		const struct tw_global *global = &tw_script.globals[i];

		snprintf(purpose, sizeof(purpose), "global '%s'", global->name);
		if (global->kind == TW_GLOBAL_STATS)
			error = tw_stats_allocate(global->storage, 1, purpose);
		else if (global->kind == TW_GLOBAL_MAP)
			error = tw_map_allocate(global->storage, purpose);
	}
	return error;
}

int tw_globals_assign(const struct tw_assignment *assignment)
{
	const struct tw_global *global;
	long length;

	if (assignment->global >= tw_script.global_count)
		return -EINVAL;
	global = &tw_script.globals[assignment->global];
	if (global->kind == TW_GLOBAL_LONG) {
		*(long *)global->storage = assignment->number;
		return 0;
	}
	if (global->kind != TW_GLOBAL_STRING)
		return -EINVAL;
	length = strncpy_from_user(global->storage, u64_to_user_ptr(assignment->string),
				   MAXSTRINGLEN);
	((char *)global->storage)[MAXSTRINGLEN - 1] = '\0';
	if (length == MAXSTRINGLEN)
		return tw_refuse(-E2BIG,
				 "the value of '%s' is longer than MAXSTRINGLEN - 1 (%ld) bytes",
				 global->name, MAXSTRINGLEN - 1);
	return length < 0 ? (int)length : 0;
}
