/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each thread was doing, from the scheduler's events. The history is kept in a temporary file. */
#ifndef TW_RECORDING_CONVERT_SCHEDULE_H
#define TW_RECORDING_CONVERT_SCHEDULE_H

#include "recording/convert/latencies.h"
#include "recording/convert/rows.h"
#include "recording/convert/threads.h"

enum thread_state { THREAD_RUNNING, THREAD_RUNNABLE, THREAD_BLOCKED, THREAD_STATES };

/* A thread's change of state. Turns are numbered from 1, so 0 is none. */
struct turn {
	uint64_t time;
	uint64_t previous; /* the same thread's */
	uint64_t waker; /* the turn that the thread which woke it was in */
	unsigned thread;
	enum thread_state state;
};

struct schedule {
	struct rows *rows;
	struct threads *threads;
	struct latencies *latencies; /* takes each wait for a CPU */
	struct schedule_type *types;
	bool usable; /* the recording has both switches and wake-ups */
	FILE *history;
	uint64_t turn_count;
	struct turn_page *pages; /* those last read */
	int error;
};

/* The caller has set rows, threads and latencies. */
void schedule_init(struct schedule *schedule);

/* Takes the current row. */
void schedule_take(struct schedule *schedule, struct thread *current);

/* Once every row is taken. */
struct turn schedule_turn(struct schedule *schedule, uint64_t number);

/* Complains if the history could not be kept. */
bool schedule_close(struct schedule *schedule);

#endif
