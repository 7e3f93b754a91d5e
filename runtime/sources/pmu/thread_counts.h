/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Counts for each thread, made from counters for each CPU: at every context switch the outgoing
 * thread's counts stop, and the incoming thread's go on. A thread has a record from when it first
 * needs one until its last switch. Only the CPU that runs a thread touches its record, with
 * interrupts off and the gate busy.
 */
#ifndef TW_SOURCES_PMU_THREAD_COUNTS_H
#define TW_SOURCES_PMU_THREAD_COUNTS_H

#include "counter.h"

struct tw_thread {
	bool running;
	u64 counts[TW_COUNTERS_MAX]; /* while it runs, less the CPU's counts */
	u64 data[]; /* the caller's, zero at first */
};

struct tw_thread_counts {
	struct tw_counter counters[TW_COUNTERS_MAX];
	unsigned int counter_count;
	unsigned long capacity; /* of threads */
	size_t data_words;
	/* Whether a thread is counted before it asks; or NULL. */
	bool (*is_wanted)(struct task_struct *task);
};

extern struct tw_thread_counts tw_thread_counts;

/* Process context, once tw_thread_counts is filled in. Stopping undoes a start that failed, too. */
int tw_thread_counts_start(void);
int tw_thread_counts_follow(bool (*is_wanted)(struct task_struct *task));
int tw_thread_counts_add_cpu(unsigned int cpu);
void tw_thread_counts_stop(void);

/* The current thread's record; NULL if it has none and @create is false, or there is no room. */
struct tw_thread *tw_thread_current(bool create);
void tw_thread_forget_current(void);

static inline bool tw_thread_read(const struct tw_thread *thread, unsigned int counter, u64 *count)
{
	bool trusted = true;

	*count = 0;
	if (likely(thread->running))
		trusted = tw_counter_read(&tw_thread_counts.counters[counter], smp_processor_id(),
					  count);
	*count += thread->counts[counter];
	return trusted;
}

#endif
