// SPDX-License-Identifier: GPL-2.0-or-later
#include "ring.h"

#include <linux/vmalloc.h>

#include "state/alloc.h"
#include "state/state.h"

#define TW_RING_PURPOSE "the output buffers"

int tw_ring_init(struct tw_ring *ring, unsigned long size, int node)
{
	unsigned long data_pages = size >> PAGE_SHIFT;

	*ring = (struct tw_ring){ .size = size, .thread = -1, .time = 1, .wake_at = size / 4 };
	if (tw_alloc_account(1 + data_pages, PAGE_SIZE, TW_RING_PURPOSE))
		return -ENOMEM;
	ring->pages = tw_alloc(tw_ring_mapped_pages(ring), sizeof(struct page *), TW_RING_PURPOSE);
	ring->names = tw_alloc_on(node, TW_NAME_SLOTS, sizeof(*ring->names), TW_RING_PURPOSE);
	if (!ring->pages || !ring->names)
		return -ENOMEM;
	for (unsigned long i = 0; i <= data_pages; i++) {
		ring->pages[i] = alloc_pages_node(
			node, GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL, 0);
		if (!ring->pages[i])
			return tw_refuse(-ENOMEM, "no memory for " TW_RING_PURPOSE);
		if (i)
			ring->pages[data_pages + i] = ring->pages[i];
	}
	ring->header = vmap(ring->pages, tw_ring_mapped_pages(ring), VM_MAP, PAGE_KERNEL);
	if (!ring->header)
		return tw_refuse(-ENOMEM, "no address space for " TW_RING_PURPOSE);
	ring->data = (unsigned char *)ring->header + PAGE_SIZE;
	ring->header->end = U64_MAX;
	return 0;
}

void tw_ring_deinit(struct tw_ring *ring)
{
	if (ring->header)
		vunmap(ring->header);
	for (unsigned long i = 0; ring->pages && i <= ring->size >> PAGE_SHIFT && ring->pages[i];
	     i++)
		put_page(ring->pages[i]);
	*ring = (struct tw_ring){};
}

int tw_ring_map(struct tw_ring *ring, struct vm_area_struct *area)
{
	unsigned long count = tw_ring_mapped_pages(ring);

	if (vma_pages(area) != count || !(area->vm_flags & VM_SHARED))
		return -EINVAL;
	return vm_insert_pages(area, area->vm_start, ring->pages, &count);
}

static struct tw_ring_mark *tw_ring_nth_mark(struct tw_ring *ring, unsigned int nth)
{
	return &ring->marks[(ring->first_mark + nth) % ARRAY_SIZE(ring->marks)];
}

void tw_ring_start_afresh(struct tw_ring *ring)
{
	ring->thread = -1;
	ring->quick_end = NULL;
	for (int slot = 0; slot < TW_NAME_SLOTS; slot++)
		ring->names[slot].thread = 0;
}

void tw_ring_mark(struct tw_ring *ring)
{
	tw_ring_start_afresh(ring);
	if (ring->mark_count < ARRAY_SIZE(ring->marks))
		*tw_ring_nth_mark(ring, ring->mark_count++) =
			(struct tw_ring_mark){ .position = ring->head,
					       .records = ring->records + ring->told };
}

void tw_ring_detach(struct tw_ring *ring)
{
	ring->detached = true;
	ring->mark_count = 0;
	ring->wake_at = ring->head + ring->size / TW_RING_STEPS;
	ring->header->overwritten = 0;
	/* A later head is stored with a release, so whoever sees it sees this. */
	WRITE_ONCE(ring->header->end, ring->head);
	tw_ring_mark(ring);
}

void tw_ring_attach(struct tw_ring *ring)
{
	ring->detached = false;
	ring->overwrites = false;
	WRITE_ONCE(ring->header->end, U64_MAX);
}

void tw_ring_overwrite(struct tw_ring *ring, unsigned long size)
{
	while (ring->mark_count > 1 && tw_ring_room(ring) < size) {
		const struct tw_ring_mark *next = tw_ring_nth_mark(ring, 1);

		ring->header->overwritten += next->records - tw_ring_nth_mark(ring, 0)->records;
		WRITE_ONCE(ring->header->tail, next->position);
		ring->first_mark = next - ring->marks;
		ring->mark_count--;
	}
}
