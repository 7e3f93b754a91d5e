// SPDX-License-Identifier: GPL-2.0-or-later
/* Waiting for the locks of globals. Handler context. */
#include <linux/delay.h>

#include "gate.h"

/* Tries without a delay first: a holder is usually done in well under a microsecond. */
#define TW_LOCK_SPINS 256

bool tw_lock_wait(struct tw_context *c, struct tw_lock *lock, bool write)
{
	for (long tries = -TW_LOCK_SPINS; tries < tw_limits.lock_wait_us; tries++) {
		if (write ? !READ_ONCE(lock->holders) && tw_trylock_write(lock) :
			    tw_trylock_read(lock))
			return true;
		cpu_relax();
		if (tries >= 0)
			udelay(1);
	}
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
