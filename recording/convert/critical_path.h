/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread's time, with each of its sleeps replaced by what the thread that ended it was doing
 * meanwhile, and so on through that thread's own sleeps.
 */
#ifndef TW_RECORDING_CONVERT_CRITICAL_PATH_H
#define TW_RECORDING_CONVERT_CRITICAL_PATH_H

#include "recording/convert/schedule.h"

/* Further threads are counted together, with no thread. */
#define PATH_PARTS_MAX 256

struct path_part {
	const struct thread *thread;
	uint64_t total;
	uint64_t in_state[THREAD_STATES];
	uint64_t columns[SPAN_COLUMNS][THREAD_STATES];
};

struct critical_path {
	const struct thread *thread;
	uint64_t total;
	struct VEC_OF(struct path_part *) parts; /* the largest first */
};

struct critical_path critical_path_of(struct arena *arena, struct schedule *schedule,
				      const struct thread *thread, struct span span);
void critical_path_write_json(const struct critical_path *path, FILE *out);

#endif
