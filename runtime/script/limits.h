/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The limits that -D sets. The runtime is compiled once for all scripts, so it reads them from
 * the script's descriptor; generated C has them as constants.
 */
#ifndef TW_SCRIPT_LIMITS_H
#define TW_SCRIPT_LIMITS_H

#include "shared/script_stack.h"

/* For the runtime's own calls, and a fault or a breakpoint taken in them. */
#define TW_RUNTIME_STACK 1024L

struct tw_limits {
	long string_size;
	long max_errors;
	long max_skipped; /* below 0: by the number of CPUs */
	long max_actions;
	long max_session_actions; /* in begin, end and error probes */
	_Bool rows_earn_actions; /* there */
	_Bool work_is_unlimited;
	_Bool times_nanoseconds; /* under -t */
	long lock_wait_us;
	long min_stack;
	long max_backtrace, max_whole_stack;
	long max_memory_kb; /* 0: half of what is available */
	long overload_threshold; /* cycles; 0: no guard */
	long overload_interval;
	long histogram_width;
	long histogram_elision; /* below 0: no row is left out */
	long return_instances; /* 0: the runtime chooses */
};

extern const struct tw_limits tw_limits;

#ifdef TW_GENERATED

#ifndef MAXACTION
#define MAXACTION 1000
#endif
#ifdef MAXACTION_INTERRUPTIBLE
#define TW_ROWS_EARN_ACTIONS 0
#else
#define TW_ROWS_EARN_ACTIONS 1
#define MAXACTION_INTERRUPTIBLE (10L * (MAXACTION))
#endif
#ifdef MAXMAPENTRIES
#define TW_ARRAYS_GROW 0
#else
#define TW_ARRAYS_GROW 1
#define MAXMAPENTRIES 2048
#endif
#ifndef TW_WORK_IS_UNLIMITED
#define TW_WORK_IS_UNLIMITED 0
#endif
#ifndef MAXERRORS
#define MAXERRORS 0
#endif
#ifdef MAXSKIPPED
#define TW_MAX_SKIPPED (MAXSKIPPED)
#else
#define TW_MAX_SKIPPED (-1)
#define MAXSKIPPED 100
#endif
#ifndef MAXTRYLOCK
#define MAXTRYLOCK 1000
#endif
#ifndef TRYLOCKDELAY
#define TRYLOCKDELAY 40
#endif
#ifndef MINSTACKSPACE
#define MINSTACKSPACE 1024
#endif
#ifdef MAXBACKTRACE
#define TW_MAX_WHOLE_STACK (MAXBACKTRACE)
#else
#define TW_MAX_WHOLE_STACK 1024
#define MAXBACKTRACE 20
#endif
#ifndef HIST_WIDTH
#define HIST_WIDTH 50
#endif
#ifndef HIST_ELISION
#define HIST_ELISION 2
#endif
#ifndef KRETACTIVE
#define KRETACTIVE 0
#endif
#ifdef STP_TIMING_NSECS
#define TW_TIMES_NANOSECONDS 1
#else
#define TW_TIMES_NANOSECONDS 0
#endif
#ifndef STP_MAXMEMORY
#define STP_MAXMEMORY 0
#endif
#ifdef STP_NO_OVERLOAD
#undef STP_OVERLOAD_THRESHOLD
#define STP_OVERLOAD_THRESHOLD 0
#elif !defined(STP_OVERLOAD_THRESHOLD)
#define STP_OVERLOAD_THRESHOLD 500000000L
#endif
#ifndef STP_OVERLOAD_INTERVAL
#define STP_OVERLOAD_INTERVAL 1000000000L
#endif

#define TW_DEFINE_LIMITS()                                                             \
	const struct tw_limits tw_limits = {                                           \
		.string_size = (MAXSTRINGLEN),                                         \
		.max_errors = (MAXERRORS),                                             \
		.max_skipped = TW_MAX_SKIPPED,                                         \
		.max_actions = (MAXACTION),                                            \
		.max_session_actions = (MAXACTION_INTERRUPTIBLE),                      \
		.rows_earn_actions = TW_ROWS_EARN_ACTIONS,                             \
		.work_is_unlimited = TW_WORK_IS_UNLIMITED,                             \
		.times_nanoseconds = TW_TIMES_NANOSECONDS,                             \
		.lock_wait_us = (long)(MAXTRYLOCK) * (TRYLOCKDELAY),                   \
		.min_stack = TW_SCRIPT_STACK_MAX + TW_RUNTIME_STACK + (MINSTACKSPACE), \
		.max_backtrace = (MAXBACKTRACE),                                       \
		.max_whole_stack = TW_MAX_WHOLE_STACK,                                 \
		.max_memory_kb = (STP_MAXMEMORY),                                      \
		.overload_threshold = (STP_OVERLOAD_THRESHOLD),                        \
		.overload_interval = (STP_OVERLOAD_INTERVAL),                          \
		.histogram_width = (HIST_WIDTH),                                       \
		.histogram_elision = (HIST_ELISION),                                   \
		.return_instances = (KRETACTIVE),                                      \
	}

#else

#define MAXSTRINGLEN (tw_limits.string_size)

#endif

/* The size of a string's buffer: whole words. */
#define TW_STRING_ROOM (((MAXSTRINGLEN) + 7L) & ~7L)

#endif
