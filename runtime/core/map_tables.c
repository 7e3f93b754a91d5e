// SPDX-License-Identifier: GPL-2.0-or-later
#include "map_tables.h"

#include <linux/log2.h>
#include <linux/workqueue.h>

#include "compat/irq_work.h"
#include "state/alloc.h"
#include "state/state.h"

#define TW_BUCKETS_AT_FIRST 512
#define TW_BUCKETS_MOVED_AT_ONCE 256
#define TW_STEPS_PER_ENTRY_PASSED 16

/* A large table takes long to clear, so the reserve's thread does not do this. */
static void tw_map_tables_supply(struct work_struct *work)
{
	for (size_t i = 0; i < tw_script.global_count; i++) {
		struct tw_map *map = tw_script.globals[i].storage;
		struct tw_entry **buckets;
		unsigned long count;

		if (tw_script.globals[i].kind != TW_GLOBAL_MAP ||
		    !smp_load_acquire(&map->wants_table) || READ_ONCE(map->next_table.buckets))
			continue;
		count = roundup_pow_of_two(max_t(long, 2 * READ_ONCE(map->count),
						 4 * (READ_ONCE(map->table.mask) + 1)));
		buckets = tw_alloc(count, sizeof(*buckets), NULL);
		map->next_table.mask = count - 1;
		/* These pair with tw_map_seek_table(). If it has failed, the chains just grow longer. */
		smp_store_release(&map->next_table.buckets, buckets);
		smp_store_release(&map->wants_table, false);
	}
}

static DECLARE_WORK(tw_map_tables_work, tw_map_tables_supply);

static void tw_map_tables_queue(struct irq_work *work)
{
	queue_work(system_highpri_wq, &tw_map_tables_work);
}

static struct irq_work tw_map_tables_call;

int tw_map_table_allocate(struct tw_map *map, const char *purpose)
{
	tw_irq_work_init(&tw_map_tables_call, tw_map_tables_queue, false);
	map->table.mask =
		(map->grows ? TW_BUCKETS_AT_FIRST : roundup_pow_of_two(map->capacity)) - 1;
	map->table.buckets = tw_alloc(map->table.mask + 1, sizeof(*map->table.buckets), purpose);
	return map->table.buckets ? 0 : -ENOMEM;
}

void tw_map_tables_stop(void)
{
	irq_work_sync(&tw_map_tables_call);
	cancel_work_sync(&tw_map_tables_work);
}

long tw_map_move_bucket(struct tw_map *map, unsigned long hash)
{
	struct tw_entry **from = &map->old_table.buckets[hash & map->old_table.mask], *entry;
	long count = 0;

	for (; (entry = *from); count++) {
		struct tw_entry **to = &map->table.buckets[entry->hash & map->table.mask];

		WRITE_ONCE(*from, entry->chain);
		WRITE_ONCE(entry->chain, *to);
		/* Pairs with tw_table_find(). */
		smp_store_release(to, entry);
	}
	return count;
}

static bool tw_map_move_some(struct tw_context *c, struct tw_map *map)
{
	long passed = TW_BUCKETS_MOVED_AT_ONCE;

	for (int i = 0; i < TW_BUCKETS_MOVED_AT_ONCE; i++)
		passed += tw_map_move_bucket(map, map->buckets_moved++);
	if (map->buckets_moved > map->old_table.mask)
		WRITE_ONCE(map->old_table.buckets, NULL);
	return tw_charge(c, passed * TW_STEPS_PER_ENTRY_PASSED);
}

/* Pairs with tw_table_find(), which may see the new buckets with the old mask and so miss. */
static void tw_table_replace(struct tw_table *table, struct tw_table larger)
{
	smp_store_release(&table->buckets, larger.buckets);
	smp_store_release(&table->mask, larger.mask);
}

/* Returns whether a larger table is there. After a failure it asks again only now and then. */
static bool tw_map_seek_table(struct tw_cpu *cpu, struct tw_map *map)
{
	if (smp_load_acquire(&map->wants_table))
		return false;
	if (smp_load_acquire(&map->next_table.buckets))
		return true;
	if (map->count % TW_BUCKETS_MOVED_AT_ONCE > 1 && map->next_table.mask > map->table.mask)
		return false;
	smp_store_release(&map->wants_table, true);
	if (!tw_may_wait(cpu)) {
		irq_work_queue(&tw_map_tables_call);
		return false;
	}
	tw_map_tables_queue(NULL);
	flush_work(&tw_map_tables_work);
	return READ_ONCE(map->next_table.buckets);
}

bool tw_map_tend_table(struct tw_context *c, struct tw_map *map)
{
	if (map->old_table.buckets)
		return tw_map_move_some(c, map);
	if (!tw_map_seek_table(tw_cpu_of(c), map))
		return tw_charge(c, map->count / (map->table.mask + 1) * TW_STEPS_PER_ENTRY_PASSED);
	map->buckets_moved = 0;
	tw_table_replace(&map->old_table, map->table);
	tw_table_replace(&map->table, map->next_table);
	WRITE_ONCE(map->next_table.buckets, NULL);
	return tw_map_move_some(c, map);
}
