/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Giving a growing array more buckets. A worker allocates the larger table; handlers move the entries
 * over, a few at each insertion, under the lock that the insertion holds.
 */
#ifndef TW_CORE_MAP_TABLES_H
#define TW_CORE_MAP_TABLES_H

#include "script/map.h"

static inline bool tw_map_table_needs_care(const struct tw_map *map)
{
	return map->old_table.buckets || map->count > map->table.mask - map->table.mask / 4;
}

/* In a handler. Returns false if the run's budget is used up. */
bool tw_map_tend_table(struct tw_context *c, struct tw_map *map);

/* Process context. The first returns 0 or tw_refuse()'s error; the second comes after all handlers. */
int tw_map_table_allocate(struct tw_map *map, const char *purpose);
void tw_map_tables_stop(void);

#endif
