// SPDX-License-Identifier: GPL-2.0-or-later
/* Waiting for the locks of globals. Handler context. */
#include <linux/delay.h>

#include "budget.h"
#include "gate.h"

/* Tries without a delay first: a holder is usually done in well under a microsecond. */
#define TW_LOCK_SPINS 256

/* The kernel's own atomics, since it patches in those that scale best on this CPU. */
static bool tw_lock_replace(struct tw_lock *lock, int seen, int holders)
{
	return cmpxchg_acquire(&lock->holders, seen, holders) == seen;
}

static bool tw_lock_try_to_read(struct tw_lock *lock)
{
	int seen = READ_ONCE(lock->holders);

	return (unsigned int)seen < TW_LOCK_WANTED && tw_lock_replace(lock, seen, seen + 1);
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
	for (long tries = -TW_LOCK_SPINS; tries < 0 || tw_budget_wait(tw_cpu_of(c)); tries++) {
		if (write ? tw_lock_try_or_claim(lock) : tw_lock_try_to_read(lock))
			return true;
		cpu_relax();
		if (tries >= 0)
			udelay(1);
	}
	if (write)
		tw_lock_drop_claim(lock);
	tw_gate_abandon_for_lock(tw_cpu_of(c));
	return false;
}

static void tw_unlock_below(struct tw_context *c, const struct tw_stats *stats, unsigned int end)
{
	for (unsigned int share = 0; share < end; share++)
		tw_unlock_write(c, &stats->shares[share].lock);
}

/* Those of absent CPUs too, since one may come meanwhile. */
bool tw_lock_all(struct tw_context *c, const struct tw_stats *stats)
{
	for (unsigned int share = 0; share < nr_cpu_ids; share++) {
		if (!tw_lock_write(c, &stats->shares[share].lock)) {
			tw_unlock_below(c, stats, share);
			return false;
		}
	}
	return true;
}

void tw_unlock_all(struct tw_context *c, const struct tw_stats *stats)
{
	tw_unlock_below(c, stats, nr_cpu_ids);
}
