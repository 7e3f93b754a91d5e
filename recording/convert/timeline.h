/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each thread's calls over time, from slices and from sampled stacks. Only the longest are kept. */
#ifndef TW_RECORDING_CONVERT_TIMELINE_H
#define TW_RECORDING_CONVERT_TIMELINE_H

#include "recording/convert/frames.h"
#include "recording/convert/span.h"
#include "recording/convert/threads.h"

#include <stdio.h>

struct call {
	const struct thread *thread;
	const char *label;
	uint64_t start, duration;
	unsigned depth;
	bool sampled;
};

struct timeline {
	struct arena *arena;
	struct VEC_OF(struct call) calls; /* a heap, with the shortest on top */
	struct table labels;
	uint64_t seen;
};

void timeline_add(struct timeline *timeline, struct call call);

/* Frames that successive samples share become one call. */
void timeline_add_sample(struct timeline *timeline, struct thread *thread,
			 const struct frames *frames, uint64_t time);
void timeline_finish(struct timeline *timeline, const struct threads *threads, uint64_t end);
void timeline_write_json(const struct timeline *timeline, struct span span, FILE *out);

#endif
