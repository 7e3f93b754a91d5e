/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state that the runtime's parts share. */
#ifndef TW_STATE_STATE_H
#define TW_STATE_STATE_H

#include <linux/atomic.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/wait.h>

#include "deferred.h"
#include "ring_state.h"
#include "script/script.h"
#include "shared/format.h"

/* What a CPU's `busy` can be. */
enum { TW_CPU_FREE, TW_CPU_BUSY, TW_CPU_ABSENT };

/* What one CPU writes is kept off the cache lines that others read. */
enum tw_sharing { TW_SHARED, TW_PRIVATE, TW_SHARINGS };

struct tw_overload {
	u64 spent, since; /* cycles */
	int stride; /* the runs that the next timed one stands for */
	bool is_wary; /* every run is timed */
	bool saw_slow_run, was_over; /* in this interval; in the last */
};

/* What the current run has used, besides statements. */
struct tw_budget {
	u64 run; /* whose it is */
	long steps, waited_us;
	bool carries_over; /* to the next run */
};

#define TW_KNOWN_STACKS 4
#define TW_TRAIL_MAX 8
#define TW_TRAIL_TEXT_SIZE 640

struct tw_known_stack {
	unsigned long page, bottom;
};

/* A context with its private part. Only its own CPU touches it while the session runs. */
struct tw_cpu {
	struct tw_context context;
	int busy;
	int until_timed; /* the weight of handlers to run before one is timed */
	bool may_sleep; /* this is the session's context */
	bool dropping; /* the rest of this run's output is lost */
	bool abandoned; /* this run gave up, which has been counted */
	bool is_ready; /* it has its memory; another CPU sets this, once */
	bool has_return_instance;
	int node;
	const struct tw_return_hook *entering; /* whose call is being given an instance */
	struct tw_attempt *attempt; /* of a run that can be repeated; else NULL */
	unsigned long failed_reads; /* of user memory that may be valid */
	struct tw_ring ring;
	u64 timed_runs;
	struct tw_overload overload;
	struct tw_budget budget;
	struct tw_room rooms[TW_SHARINGS]; /* what is left of its blocks from the reserve */
	struct tw_known_stack stacks[TW_KNOWN_STACKS]; /* of interrupts and exceptions */
	unsigned long skipped[TW_SKIP_KINDS];
	char *message; /* the text of an error: a string buffer, at least TW_MESSAGE_SIZE long; then its trail's */
	const char *
		trail[TW_TRAIL_MAX]; /* the places that the error has passed, the innermost first */
	unsigned int trail_length; /* with those that did not fit, for which the last makes way */
	size_t advice_at; /* where the advice in the message starts, or 0 */
	char *scratch; /* TW_FORMAT_MEMORY_MAX bytes, for text on its way to the ring */
	struct tw_stack_frame *stack_room; /* from the reserve, at its first user stack */
	struct tw_known_backtrace *backtraces; /* likewise */
	struct tw_map_lock map_lock;
	struct tw_raise_request raise;
} ____cacheline_aligned;

/* Allocated at loading, since all modules share only 8 KiB for static per-CPU data. */
extern struct tw_cpu __percpu *tw_cpus;

/* Begin, end and error probes use this one, under the session's mutex, while no other runs. */
extern struct tw_cpu tw_session_cpu;

static inline struct tw_cpu *tw_cpu_of(struct tw_context *c)
{
	return container_of(c, struct tw_cpu, context);
}

#define tw_for_each_ready_cpu(number)                                             \
	for_each_possible_cpu(number)                                             \
		if (!smp_load_acquire(&per_cpu_ptr(tw_cpus, number)->is_ready)) { \
		} else

/* Whether a handler may sleep here. Embedded C may have taken a lock. */
static inline bool tw_may_wait(const struct tw_cpu *cpu)
{
	return cpu->may_sleep && !in_atomic() && !irqs_disabled() && !rcu_preempt_depth();
}

/* Reasons for an event to leave the gate's fast path. */
enum { TW_GATE_CLOSED = 1, TW_GATE_EARLY_ONLY = 2, TW_GATE_SCOPED = 1 << 8 };

struct tw_state {
	atomic_t gate; /* read on every hit, and seldom written */
	unsigned long
		stack_limit; /* minus how much of a task's may be in use when a handler starts */
	long max_skipped;
	bool has_unaccepted_pages;
	unsigned long slot_count; /* of CPUs that have a slot of their own in a row of statistics */

	atomic_t stop_wanted ____cacheline_aligned;
	atomic_t failed; /* whoever sets it writes the failure */
	char failure[4 * TW_MESSAGE_SIZE];
	atomic_long_t errors, suppressed_errors, serious_skips, missed;
	atomic_long_t unstored_rows, unsaved_stacks;

	atomic_t output_waiting;
	struct irq_work
		wake_work; /* a handler cannot wake anyone itself: it may hold scheduler locks */
	wait_queue_head_t wake_queue;

	char refusal[TW_MESSAGE_SIZE]; /* under the session's mutex */
};

extern struct tw_state tw_state;

/* Any context. */
void tw_wake_staprun(void);

/* Such as " at PLACE (called from PLACE)"; or "". */
const char *tw_error_trail(struct tw_cpu *cpu);

/* Any context: ends the session with an error. The first message is the one reported. */
void tw_fail(const char *format, ...) __printf(1, 2);

/* Process context, during a request: says why it fails, and returns @error. */
int tw_refuse(int error, const char *format, ...) __printf(2, 3);

/* Process context, during start-up or teardown: a warning for the user. */
void tw_warn(const char *format, ...) __printf(1, 2);

#endif
