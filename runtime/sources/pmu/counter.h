/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A perf event that is pinned on every CPU, so that it is never multiplexed or scaled. */
#ifndef TW_SOURCES_PMU_COUNTER_H
#define TW_SOURCES_PMU_COUNTER_H

#include <linux/perf_event.h>

#include "shared/counter_code.h"

/* In place of an event, on a CPU of another kind or one that lacks it. */
#define TW_NOT_COUNTED ERR_PTR(-ENODATA)

struct tw_counter {
	const char *name;
	struct perf_event_attr attr;
	bool depends_on_cpu; /* the attr is then only that of the first kind of core */
	bool is_optional, is_lacking;
	perf_overflow_handler_t overflow;
	void *overflow_data;
	struct perf_event **events; /* by CPU; NULL once it is closed */
	u64 *final; /* by CPU: its count when it was closed */
};

/* Process context, under the session's mutex. Those that fail return tw_refuse()'s error. */
int tw_counter_describe(struct tw_counter *counter, const char *name, const char *code);
bool tw_counters_are_alike(const struct tw_counter *one, const struct tw_counter *other);
int tw_counter_open(struct tw_counter *counter, perf_overflow_handler_t overflow, void *data);
int tw_counter_add_cpu(struct tw_counter *counter, unsigned int cpu);
void tw_counter_close(struct tw_counter *counter);

/* Any context. Ends the session with an error. */
void tw_counter_lost(const struct tw_counter *counter, unsigned int cpu);

/* Interrupts off, on @cpu. Returns false, and ends the session, if the count cannot be trusted. */
static inline bool tw_counter_read(const struct tw_counter *counter, unsigned int cpu, u64 *count)
{
	struct perf_event *event;

	if (unlikely(!counter->events)) {
		*count = counter->final[cpu];
		return true;
	}
	event = READ_ONCE(counter->events[cpu]);
	if (event == TW_NOT_COUNTED) {
		*count = 0;
		return true;
	}
	if (unlikely(!event || READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE)) {
		tw_counter_lost(counter, cpu);
		*count = 0;
		return false;
	}
	/* It is stopped only while perf rearranges the counters, and is up to date then. */
	if (likely(READ_ONCE(event->oncpu) == cpu && !(event->hw.state & PERF_HES_STOPPED)))
		event->pmu->read(event);
	*count = local64_read(&event->count);
	return true;
}

#endif
