/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the writer of a ring knows about it; transport/ring.h has the operations. */
#ifndef TW_STATE_RING_STATE_H
#define TW_STATE_RING_STATE_H

#include <linux/types.h>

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

#endif
