// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sorting for foreach. Handler context, holding the array's lock for writing. The entries' own nodes
 * make a pairing heap, which needs no other memory and sorts no further than the loop goes.
 */
#include <linux/kernel.h>

#include "script/map.h"

#define TW_STEPS_PER_NODE 32
#define TW_STEPS_PER_PAIRING 32
#define TW_STEPS_PER_WORD 12
#define TW_STEPS_AT_ONCE 8192

struct tw_heap {
	struct tw_context *context;
	unsigned long node_offset; /* in an entry */
	unsigned long steps; /* that have yet to be charged */
	int direction;
	bool strings;
};

static struct tw_sort_node *tw_heap_node(const struct tw_heap *heap, struct tw_entry *entry)
{
	return (struct tw_sort_node *)((char *)entry + heap->node_offset);
}

static struct tw_entry *tw_heap_entry(const struct tw_heap *heap, struct tw_sort_node *node)
{
	return node ? (struct tw_entry *)((char *)node - heap->node_offset) : NULL;
}

static bool tw_heap_pay(struct tw_heap *heap, unsigned long steps)
{
	heap->steps += steps;
	if (likely(heap->steps < TW_STEPS_AT_ONCE))
		return true;
	steps = heap->steps;
	heap->steps = 0;
	return tw_charge_always(heap->context, steps);
}

static int tw_heap_compare_strings(struct tw_heap *heap, const char *a, const char *b)
{
	for (;; a += 8, b += 8) {
		unsigned long left = *(const tw_word *)a, right = *(const tw_word *)b;
		unsigned long stops = (left ^ right) | tw_word_ends(left);

		heap->steps += TW_STEPS_PER_WORD;
		if (stops)
			return (u8)a[__builtin_ctzl(stops) / 8] - (u8)b[__builtin_ctzl(stops) / 8];
	}
}

static bool tw_sorts_after(struct tw_heap *heap, struct tw_sort_node *a, struct tw_sort_node *b)
{
	int order = heap->strings ?
			    tw_heap_compare_strings(heap, a->key.string, b->key.string) :
			    (a->key.number > b->key.number) - (a->key.number < b->key.number);

	return order ? order * heap->direction > 0 :
		       tw_heap_entry(heap, a)->age > tw_heap_entry(heap, b)->age;
}

/* Makes one heap of a list of them, by rounds in which each meets its neighbour. Returns its top. */
static struct tw_sort_node *tw_heap_combine(struct tw_heap *heap, struct tw_sort_node *list)
{
	while (list && list->sibling) {
		struct tw_sort_node **end = &list, *rest = list;

		while (rest && rest->sibling) {
			struct tw_sort_node *winner = rest, *loser = rest->sibling;

			rest = loser->sibling;
			if (tw_sorts_after(heap, winner, loser))
				swap(winner, loser);
			loser->sibling = winner->child;
			winner->child = loser;
			*end = winner;
			end = &winner->sibling;
			if (!tw_heap_pay(heap, TW_STEPS_PER_PAIRING))
				return NULL;
		}
		*end = rest;
	}
	return list;
}

static union tw_value tw_sort_key(struct tw_heap *heap, const struct tw_map *map,
				  const struct tw_entry *entry, const struct tw_order *order,
				  unsigned long offset)
{
	const struct tw_stat *parts = TW_ENTRY_PARTS(entry);
	unsigned long steps;

	if (heap->strings)
		return (union tw_value){ .string = entry->data + offset };
	if (order->column >= 0 || TW_SHAPE_HOLDS(map->shape) != TW_HOLDS_STATS)
		return (union tw_value){ .number = *(const long *)(entry->data + offset) };
	/* A dear one is charged by itself. */
	steps = tw_stat_extract_cost(parts, order->extractor);
	heap->steps += steps < TW_STEPS_UNCOUNTED ? TW_STEPS_PER_NODE + steps : 0;
	return (union tw_value){ .number = tw_stat_extract(heap->context, &map->stats, parts,
							   order->extractor) };
}

/* A loop inside this one numbers the entries alike, so it does no harm. */
static struct tw_sort_node *tw_heap_list(struct tw_heap *heap, struct tw_map *map,
					 const struct tw_order *order, const union tw_value *keys,
					 unsigned int which)
{
	unsigned long offset = order->column < 0 ? 0 : tw_key_offset(map->shape, order->column);
	unsigned long steps =
		TW_STEPS_PER_NODE + (which ? tw_slice_visit_cost(map, keys, which) : 0);
	struct tw_sort_node *list = NULL;
	unsigned int age = 0;

	for (struct tw_entry *entry = map->oldest; entry; entry = entry->newer) {
		struct tw_sort_node *node = tw_heap_node(heap, entry);

		entry->age = age++;
		if (!tw_heap_pay(heap, steps))
			return NULL;
		if (which && !tw_entry_matches(entry, map->shape, keys, which))
			continue;
		*node = (struct tw_sort_node){
			.sibling = list, .key = tw_sort_key(heap, map, entry, order, offset)
		};
		list = node;
	}
	return list;
}

struct tw_entry *tw_slice_next_sorted(struct tw_context *c, struct tw_map *map,
				      const struct tw_order *order, struct tw_entry *previous,
				      const union tw_value *keys, unsigned int which)
{
	struct tw_heap heap = {
		.context = c,
		.node_offset = map->sort_nodes_offset + order->level * sizeof(struct tw_sort_node),
		.direction = order->direction,
		.strings = order->column < 0 ? TW_SHAPE_HOLDS(map->shape) == TW_HOLDS_STRING :
					       TW_SHAPE_IS_STRING(map->shape, order->column),
	};
	struct tw_sort_node *top =
		tw_heap_combine(&heap, previous ? tw_heap_node(&heap, previous)->child :
						  tw_heap_list(&heap, map, order, keys, which));

	return tw_charge_always(c, heap.steps) ? tw_heap_entry(&heap, top) : NULL;
}
