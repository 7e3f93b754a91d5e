/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stopwatches, and the counters that @perf reads. */
#ifndef TW_SOURCES_PMU_WATCH_H
#define TW_SOURCES_PMU_WATCH_H

#include "script/descriptor.h"
#include "shared/user_site.h"

struct tw_watch_site {
	struct tw_site site;
	const char *name;
	const char *events; /* with commas between */
	const char *codes; /* likewise; see counter_code.h */
	long depth; /* how far it may nest; 0 for a @perf counter */
	long threads;
	long per_cpu;
	struct tw_user_scope scope; /* whom a @perf counter counts before they ask; or no one */
};

extern const struct tw_source tw_watch_source;

enum tw_watch_figure {
	TW_WATCH_RUNNING, /* the count so far */
	TW_WATCH_RUNNING_NET,
	TW_WATCH_IS_COUNTED,
	TW_WATCH_ELAPSED, /* in this thread's last measurement */
	TW_WATCH_NET, /* the same, less the cost */
	TW_WATCH_COST, /* in that one, or else the mean */
	TW_WATCH_MINIMUM, /* these four are of all measurements */
	TW_WATCH_NET_TOTAL,
	TW_WATCH_TOTAL,
	TW_WATCH_MAXIMUM,
};

/* Handler context. They raise a script error for an unknown watch or event. */
void tw_watch_start(struct tw_context *c, const char *watch);
long tw_watch_stop(struct tw_context *c, const char *watch);
long tw_watch_depth(struct tw_context *c, const char *watch);
long tw_watch_calls(struct tw_context *c, const char *watch);
long tw_watch_figure(struct tw_context *c, const char *watch, const char *event,
		     enum tw_watch_figure figure);
long tw_watch_perf(struct tw_context *c, const char *counter);

/* The name of a watch's event number @index, or of the one with a generic code that is counted; or "". */
const char *tw_watch_event(struct tw_context *c, const char *watch, long index);
const char *tw_watch_generic_event(struct tw_context *c, const char *watch, long type, long config);

#define TW_WATCH_SPIN_MAX 1000000L

/* A known loop, of two instructions and one branch a round. */
void tw_watch_spin(long rounds);

#endif
