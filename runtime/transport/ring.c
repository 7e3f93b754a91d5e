// SPDX-License-Identifier: GPL-2.0-or-later
#include "ring.h"

#include <linux/vmalloc.h>

#include "../core/alloc.h"
#include "../core/state.h"

#define TW_RING_PURPOSE "the output buffers"

int tw_ring_init(struct tw_ring *ring, unsigned long size)
{
	unsigned long data_pages = size >> PAGE_SHIFT;

	*ring = (struct tw_ring){ .size = size, .thread = -1, .time = 1, .wake_at = size / 4 };
	if (tw_alloc_account(1 + data_pages, PAGE_SIZE, TW_RING_PURPOSE))
		return -ENOMEM;
	ring->pages = tw_alloc(tw_ring_mapped_pages(ring), sizeof(struct page *), TW_RING_PURPOSE);
	if (!ring->pages)
		return -ENOMEM;
	for (unsigned long i = 0; i <= data_pages; i++) {
		ring->pages[i] =
			alloc_page(GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
		if (!ring->pages[i])
			return tw_refuse(-ENOMEM, "no memory for " TW_RING_PURPOSE);
		if (i)
			ring->pages[data_pages + i] = ring->pages[i];
	}
	ring->header = vmap(ring->pages, tw_ring_mapped_pages(ring), VM_MAP, PAGE_KERNEL);
	if (!ring->header)
		return tw_refuse(-ENOMEM, "no address space for " TW_RING_PURPOSE);
	ring->data = (unsigned char *)ring->header + PAGE_SIZE;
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
