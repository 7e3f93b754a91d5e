/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The threads of a recording. Each CPU's idle thread has an id of its own. */
#ifndef TW_RECORDING_CONVERT_THREADS_H
#define TW_RECORDING_CONVERT_THREADS_H

#include "recording/convert/reader.h"

#define THREAD_IDLE_BASE (1U << 22) /* the kernel's ids are below this */
#define THREAD_PAGE 1024

struct thread {
	unsigned id, process;
	char name[TW_NAME_SIZE];
	bool renamed; /* since whoever cares last cleared it */
	struct VEC_OF(struct open_slice) slices; /* see slices.h */
	int too_deep; /* entries that had no room there */
	struct thread_samples *samples; /* see timeline.c */
	uint64_t last_turn, turns; /* see schedule.c */
	uint64_t state_since;
	int state;
};

struct threads {
	struct arena *arena;
	struct thread **pages[2 * THREAD_IDLE_BASE / THREAD_PAGE];
	struct VEC_OF(struct thread *) all;
};

struct threads *threads_open(struct arena *arena);
struct thread *thread_with_id(struct threads *threads, uint64_t id, int cpu);

/* The event's thread, with its name brought up to date. */
struct thread *thread_of(struct threads *threads, const struct event *event);

static inline bool thread_is_idle(const struct thread *thread)
{
	return thread->id >= THREAD_IDLE_BASE;
}

#endif
