/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pairs each thread's entry and exit events, which their names give away, into nested slices. */
#ifndef TW_RECORDING_CONVERT_SLICES_H
#define TW_RECORDING_CONVERT_SLICES_H

#include "recording/convert/rows.h"
#include "recording/convert/threads.h"

/* An entry beyond these is left as a plain event; a further label gives way to the pair's own. */
#define SLICE_DEPTH_MAX 256
#define SLICE_LABELS_MAX 65536

struct open_slice {
	const char *stem; /* what the pair's names share; equal stems are the same pointer */
	const char *label; /* equal labels are too */
	uint64_t start, in_children;
};

enum slice_role { SLICE_NONE, SLICE_ENTRY, SLICE_EXIT };

struct slices {
	struct rows *rows;
	struct threads *threads;
	struct slice_type *types;
	struct table labels;
	bool any_pair;

	/* The thread's innermost slice is ending. @by_exit: the current row is its own exit. */
	void (*closing)(struct slices *slices, struct thread *thread, uint64_t end, bool by_exit);
	void *data;
};

/* The caller has set rows, threads, closing and data. */
void slices_init(struct slices *slices);

/* Takes the current row, and says what it turned out to be. */
enum slice_role slices_take(struct slices *slices, struct thread *thread);

/* Ends those that are still open. */
void slices_finish(struct slices *slices, uint64_t end);

/* What is in a probe point's last quotes, without file or subsystem; or else all of @name. */
const char *event_short_name(struct arena *arena, const char *name);

#endif
