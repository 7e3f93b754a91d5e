// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sorting for foreach, in the array's own scratch space. Handler context, holding the array's
 * lock for writing. A heap keeps the best entries so far, so a small limit costs little.
 */
#include <linux/minmax.h>

#include "script/map.h"

struct tw_heap {
	struct tw_sorted *items; /* the one that sorts last is on top */
	long count;
	int direction;
	bool strings;
};

static bool tw_sorts_after(const struct tw_heap *heap, const struct tw_sorted *a,
			   const struct tw_sorted *b)
{
	long order = heap->strings ?
			     tw_string_compare(a->key.string, b->key.string) :
			     (a->key.number > b->key.number) - (a->key.number < b->key.number);

	return order ? order * heap->direction > 0 : a->age > b->age;
}

static void tw_heap_sink(struct tw_heap *heap, long at)
{
	struct tw_sorted *items = heap->items;

	for (long child; (child = 2 * at + 1) < heap->count; at = child) {
		if (child + 1 < heap->count &&
		    tw_sorts_after(heap, &items[child + 1], &items[child]))
			child++;
		if (!tw_sorts_after(heap, &items[child], &items[at]))
			break;
		swap(items[at], items[child]);
	}
}

static void tw_heap_offer(struct tw_heap *heap, struct tw_sorted item, long limit)
{
	long at = heap->count;

	if (at < limit) {
		for (; at && tw_sorts_after(heap, &item, &heap->items[(at - 1) / 2]);
		     at = (at - 1) / 2)
			heap->items[at] = heap->items[(at - 1) / 2];
		heap->items[at] = item;
		heap->count++;
	} else if (tw_sorts_after(heap, &heap->items[0], &item)) {
		heap->items[0] = item;
		tw_heap_sink(heap, 0);
	}
}

static union tw_value tw_sort_key(struct tw_context *c, const struct tw_map *map,
				  const struct tw_entry *entry, struct tw_order order,
				  bool is_string)
{
	const char *field =
		order.column < 0 ? entry->data : TW_KEY_STRING(entry, map->shape, order.column);

	if (order.column < 0 && TW_SHAPE_HOLDS(map->shape) == TW_HOLDS_STATS)
		return (union tw_value){ tw_stat_extract(c, &map->stats, entry->index,
							 order.extractor) };
	return is_string ? (union tw_value){ .string = field } :
			   (union tw_value){ *(const long *)field };
}

long tw_map_sort(struct tw_context *c, struct tw_map *map, struct tw_order order, long limit,
		 const union tw_value *keys, unsigned int which)
{
	struct tw_heap heap = {
		.items = map->sorted + order.level * map->capacity,
		.direction = order.direction,
		.strings = order.column < 0 ? TW_SHAPE_HOLDS(map->shape) == TW_HOLDS_STRING :
					      TW_SHAPE_IS_STRING(map->shape, order.column),
	};
	struct tw_entry *entry = limit > 0 ? map->oldest : NULL;
	unsigned int age = 0;
	long count;

	for (; (entry = tw_slice_next(map, entry, keys, which)); entry = entry->newer) {
		struct tw_sorted item = { .key = tw_sort_key(c, map, entry, order, heap.strings),
					  .age = age++,
					  .index = entry->index };

		tw_heap_offer(&heap, item, limit);
	}
	for (count = heap.count; heap.count > 1;) {
		heap.count--;
		swap(heap.items[0], heap.items[heap.count]);
		tw_heap_sink(&heap, 0);
	}
	return count;
}
