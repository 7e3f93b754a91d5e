// SPDX-License-Identifier: GPL-2.0-or-later
#include "globals.h"

#include <linux/uaccess.h>

#include "map_tables.h"
#include "state/alloc.h"
#include "state/reserve.h"

#define TW_MAP_CAPACITY_MAX (1L << 30)

#define tw_for_each_global(global)                               \
	for (const struct tw_global *global = tw_script.globals; \
	     global < tw_script.globals + tw_script.global_count; global++)

static int tw_stats_allocate(struct tw_stats *stats, const char *purpose)
{
	stats->part_size = sizeof(struct tw_stat) + tw_stat_own_buckets(stats) * sizeof(long);
	if (stats->has_fine_counts) {
		stats->part_size += sizeof(struct tw_fine_counts);
		tw_reserve_expect(TW_FINE_GROUP * sizeof(long));
	}
	stats->shares = tw_alloc(nr_cpu_ids + 1, sizeof(*stats->shares), purpose);
	return stats->shares ? 0 : -ENOMEM;
}

static int tw_map_allocate_entries(struct tw_map *map, const char *purpose)
{
	if (map->grows) {
		map->capacity = TW_MAP_CAPACITY_MAX;
		tw_reserve_expect(map->entry_size + map->stats.part_size);
		return 0;
	}
	if (map->capacity < 1 || map->capacity > TW_MAP_CAPACITY_MAX)
		return tw_refuse(-EINVAL, "%s must hold from 1 to %ld elements, not %ld", purpose,
				 TW_MAP_CAPACITY_MAX, map->capacity);
	tw_reserve_expect(map->stats.part_size);
	map->room.at = tw_alloc(map->capacity, map->entry_size, purpose);
	map->room.end = map->room.at + map->capacity * map->entry_size;
	return map->room.at ? 0 : -ENOMEM;
}

static int tw_map_allocate(struct tw_map *map, const char *purpose)
{
	bool holds_stats = TW_SHAPE_HOLDS(map->shape) == TW_HOLDS_STATS;

	map->sort_nodes_offset = sizeof(struct tw_entry) +
				 tw_key_offset(map->shape, TW_SHAPE_KEYS(map->shape)) +
				 holds_stats * (tw_state.slot_count + 1) * sizeof(struct tw_stat *);
	map->entry_size = map->sort_nodes_offset + map->sort_levels * sizeof(struct tw_sort_node);
	if (TW_SHAPE_IS_SHARED(map->shape) && tw_stats_allocate(&map->stats, purpose))
		return -ENOMEM;
	return tw_map_allocate_entries(map, purpose) ?: tw_map_table_allocate(map, purpose);
}

int tw_globals_allocate(void)
{
	char purpose[80];
	int error = 0;

	tw_for_each_global(global) {
		snprintf(purpose, sizeof(purpose), "global '%s'", global->name);
		if (global->kind == TW_GLOBAL_STATS || global->kind == TW_GLOBAL_SHARES)
			error = tw_stats_allocate(global->storage, purpose);
		else if (global->kind == TW_GLOBAL_MAP)
			error = tw_map_allocate(global->storage, purpose);
		if (error)
			break;
	}
	return error;
}

static int tw_stats_add_context(struct tw_stats *stats, const struct tw_cpu *cpu)
{
	struct tw_stat *part = tw_alloc_on(cpu->node, 1, stats->part_size, "statistics");

	if (!part)
		return -ENOMEM;
	tw_own_share(&cpu->context, stats)->part = part;
	tw_stat_join(&stats->parts, part);
	return 0;
}

static int tw_map_add_context(struct tw_map *map, const struct tw_cpu *cpu)
{
	struct tw_stat_share *share;

	if (!map->is_spread)
		return 0;
	share = tw_own_share(&cpu->context, &map->stats);
	share->recents =
		tw_alloc_on(cpu->node, BIT(TW_RECENT_BITS), sizeof(*share->recents), "arrays");
	if (!share->recents)
		return -ENOMEM;
	tw_recents_init(share);
	return 0;
}

int tw_globals_add_context(const struct tw_cpu *cpu)
{
	int error = 0;

	tw_for_each_global(global) {
		if (global->kind == TW_GLOBAL_STATS)
			error = tw_stats_add_context(global->storage, cpu);
		else if (global->kind == TW_GLOBAL_MAP)
			error = tw_map_add_context(global->storage, cpu);
		if (error)
			break;
	}
	return error;
}

unsigned long tw_globals_count_rows(void)
{
	unsigned long rows = 0;

	tw_for_each_global(global)
		if (global->kind == TW_GLOBAL_MAP)
			rows += ((const struct tw_map *)global->storage)->count;
	return rows;
}

void tw_globals_report(void)
{
	if (atomic_long_read(&tw_state.unstored_rows))
		tw_warn("%ld handler run(s) were cut short, and lost an element, because an array could not grow in time; declare its size",
			atomic_long_read(&tw_state.unstored_rows));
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
