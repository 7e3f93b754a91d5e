// SPDX-License-Identifier: GPL-2.0-or-later
/* Waiting for the locks of globals. Handler context. */
#include <linux/delay.h>

#include "gate.h"

/* Tries without a delay first: a holder is usually done in well under a microsecond. */
#define TW_LOCK_SPINS 256

static bool tw_lock_replace(struct tw_lock *lock, int seen, int holders)
{
	return __atomic_compare_exchange_n(&lock->holders, &seen, holders, 0, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

static bool tw_lock_try_or_claim(struct tw_lock *lock)
{
	int seen = READ_ONCE(lock->holders);

	if (!(seen & ~TW_LOCK_WANTED))
		return tw_lock_replace(lock, seen, TW_LOCK_WRITER);
	if ((unsigned int)seen < TW_LOCK_WANTED)
		tw_lock_replace(lock, seen, seen | TW_LOCK_WANTED);
	return false;
}

/* Any other writer that is waiting claims it again. */
static void tw_lock_drop_claim(struct tw_lock *lock)
{
	int seen;

	do
		seen = READ_ONCE(lock->holders);
	while (seen >= TW_LOCK_WANTED && !tw_lock_replace(lock, seen, seen - TW_LOCK_WANTED));
}

bool tw_lock_wait(struct tw_context *c, struct tw_lock *lock, bool write)
{
	for (long tries = -TW_LOCK_SPINS; tries < tw_limits.lock_wait_us; tries++) {
		if (write ? tw_lock_try_or_claim(lock) : tw_trylock_read(lock))
			return true;
		cpu_relax();
		if (tries >= 0)
			udelay(1);
	}
	if (write)
		tw_lock_drop_claim(lock);
	tw_gate_skip(tw_cpu_of(c), TW_SKIP_LOCK);
	tw_cpu_of(c)->abandoned = true;
	c->last_error = "lock timeout";
	return false;
}

static void tw_unlock_below(struct tw_context *c, const struct tw_stats *stats, unsigned int end)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (cpu < end)
			tw_unlock_write(c, tw_stats_lock(stats, cpu));
}

bool tw_lock_all(struct tw_context *c, const struct tw_stats *stats)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (!tw_lock_write(c, tw_stats_lock(stats, cpu))) {
			tw_unlock_below(c, stats, cpu);
			return false;
		}
	}
	return true;
}

void tw_unlock_all(struct tw_context *c, const struct tw_stats *stats)
{
	tw_unlock_below(c, stats, nr_cpu_ids);
}
