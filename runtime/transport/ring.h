/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A ring with one writer, its context, and one reader, staprun. The writer keeps its own copy of
 * everything but the tail, and no value of the tail makes it write outside the ring.
 */
#ifndef TW_TRANSPORT_RING_H
#define TW_TRANSPORT_RING_H

#include <linux/mm.h>

#include "shared/abi.h"

/* A detached ring gives up its oldest output in steps of this part of its size. */
#define TW_RING_STEPS 16

/* A place where reading can start: the unit there has a whole time, a thread and a name. */
struct tw_ring_mark {
	u64 position;
	u64 records; /* written or told as lost before it */
};

struct tw_ring_name {
	u64 words[TW_NAME_SIZE / 8];
	long thread; /* plus 1 */
};

struct tw_ring {
	struct tw_ring_header *header;
	unsigned char *data; /* mapped twice in a row */
	unsigned long size;
	u64 head;
	unsigned char *unit; /* at the head: the open unit, or the next */
	unsigned char *quick_end; /* up to here the ring is free and nothing is due; or NULL */
	u64 wake_at; /* staprun is woken, or a mark is made, when the head has passed this */
	u64 records; /* committed */

	/* The last unit's. With a thread of -1, the next unit takes nothing over from it. */
	u64 time;
	int thread;
	struct tw_ring_name name;

	unsigned long lost, lost_total; /* lost: not yet told in the stream */
	u64 told; /* all the losses that were */
	u64 last_told, last_told_at; /* by the unit at that position, which may yet be discarded */

	/* From a detach to the next attach, the marks from the tail on are kept. */
	bool detached, overwrites;
	unsigned int first_mark, mark_count;
	struct tw_ring_mark marks[TW_RING_STEPS + 2];

	struct tw_ring_name *names; /* TW_NAME_SLOTS of them, as the reader has them */
	struct page **pages; /* the header's, then the data's twice */
};

/* These are for process context. Deinit accepts a ring that is zeroed or half made. */
int tw_ring_init(struct tw_ring *ring, unsigned long size);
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
