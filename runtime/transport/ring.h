/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A ring with one writer, its context, and one reader, staprun. The writer keeps its own copy of
 * everything but the tail, and no value of the tail makes it write outside the ring.
 */
#ifndef TW_TRANSPORT_RING_H
#define TW_TRANSPORT_RING_H

#include <linux/mm.h>

#include "../abi.h"

struct tw_ring {
	struct tw_ring_header *header;
	unsigned char *data; /* mapped twice in a row */
	unsigned long size;
	u64 head;
	u64 time; /* of the last unit that was committed */
	u64 wake_at; /* staprun is woken when the head passes this */
	unsigned long lost, lost_total; /* lost: not yet told in the stream */
	int thread;

	/* The open unit. */
	unsigned char *unit;
	u64 unit_time;
	int unit_thread;
	unsigned long unit_lost; /* the losses that it tells of */

	struct page **pages; /* the header's, then the data's twice */
};

/* These are for process context. Deinit accepts a ring that is zeroed or half made. */
int tw_ring_init(struct tw_ring *ring, unsigned long size);
void tw_ring_deinit(struct tw_ring *ring);
int tw_ring_map(struct tw_ring *ring, struct vm_area_struct *area);

static inline unsigned long tw_ring_mapped_pages(const struct tw_ring *ring)
{
	return 1 + 2 * (ring->size >> PAGE_SHIFT);
}

/* The bytes that are free after the head. */
static inline unsigned long tw_ring_room(const struct tw_ring *ring)
{
	/* Pairs with staprun's release of the tail: it has finished reading what we overwrite. */
	u64 used = ring->head - smp_load_acquire(&ring->header->tail);

	return used < ring->size ? ring->size - used : 0;
}

#endif
