/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A ring with one writer, its context, and one reader, staprun. The writer keeps its own copy of
 * everything but the tail, and no value of the tail makes it write outside the ring.
 */
#ifndef TW_TRANSPORT_RING_H
#define TW_TRANSPORT_RING_H

#include <linux/mm.h>

#include "state/ring_state.h"

/* These are for process context. Deinit accepts a ring that is zeroed or half made. */
int tw_ring_init(struct tw_ring *ring, unsigned long size, int node);
void tw_ring_deinit(struct tw_ring *ring);
int tw_ring_map(struct tw_ring *ring, struct vm_area_struct *area);

/* These are for the writer's context, between units unless they say otherwise. */
void tw_ring_mark(struct tw_ring *ring);
void tw_ring_detach(struct tw_ring *ring);
void tw_ring_attach(struct tw_ring *ring);
void tw_ring_start_afresh(struct tw_ring *ring);

/* Gives up the oldest output until @size bytes are free after the head, if it can. At any time. */
void tw_ring_overwrite(struct tw_ring *ring, unsigned long size);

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
