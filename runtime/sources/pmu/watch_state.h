/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the stopwatch's two halves share: watch.c sets watches up, and handlers call watch_calls.c. */
#ifndef TW_SOURCES_PMU_WATCH_STATE_H
#define TW_SOURCES_PMU_WATCH_STATE_H

#include "meter.h"
#include "user/scope.h"
#include "watch.h"

enum tw_lap_outcome { TW_LAP_NONE, TW_LAP_MEASURED, TW_LAP_UNSTARTED, TW_LAP_MOVED };

struct tw_lap {
	u64 cpu;
	struct tw_reading {
		u64 count;
		u64 cost; /* the probes' part of it */
	} events[];
};

/* A thread's part of a watch. Its laps are the last finished one, and then those under way. */
struct tw_watch_thread {
	u32 depth;
	u16 outcome; /* of the last stop */
	bool reads_net; /* so the thread stays metered */
	u64 laps[];
};

/* One CPU's measurements. Others read them with no lock, and may be one measurement behind. */
struct tw_watch_summary {
	u64 calls;
	struct {
		u64 minimum, total, maximum, net_total;
	} events[TW_WATCH_EVENTS_MAX];
} ____cacheline_aligned;

struct tw_watch {
	const struct tw_watch_site *site;
	unsigned int event_count;
	const char *events[TW_WATCH_EVENTS_MAX];
	u8 counters[TW_WATCH_EVENTS_MAX]; /* in tw_thread_counts */
	size_t offset; /* of its part of a thread's data, in words */
	struct tw_task_filter filter;
	struct tw_watch_summary *summaries; /* by CPU */
	atomic_long_t unstarted, moved; /* handler runs that ended for want of a measurement */
};

extern struct tw_watch *tw_watches;
extern size_t tw_watch_count;

static inline size_t tw_watch_lap_words(const struct tw_watch *watch)
{
	return 1 + 2 * watch->event_count;
}

#endif
