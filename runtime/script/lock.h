/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The locks of globals. A handler takes all that it needs in one fixed order, so there is no
 * deadlock. The wait is bounded all the same: after it, the run is counted as skipped.
 */
#ifndef TW_SCRIPT_LOCK_H
#define TW_SCRIPT_LOCK_H

#include "context.h"

/* No reader comes in while a writer is waiting. */
enum { TW_LOCK_WRITER = -1, TW_LOCK_WANTED = 1 << 30 };

struct tw_lock {
	int holders; /* a count of readers, perhaps with TW_LOCK_WANTED; or TW_LOCK_WRITER */
};

_Bool tw_lock_wait(struct tw_context *c, struct tw_lock *lock, _Bool write);

tw_inline _Bool tw_trylock_write(struct tw_lock *lock)
{
	int expected = 0;

	return __atomic_compare_exchange_n(&lock->holders, &expected, TW_LOCK_WRITER, 0,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

tw_inline _Bool tw_trylock_read(struct tw_lock *lock)
{
	int seen = __atomic_load_n(&lock->holders, __ATOMIC_RELAXED);

	return (unsigned int)seen < TW_LOCK_WANTED &&
	       __atomic_compare_exchange_n(&lock->holders, &seen, seen + 1, 0, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

tw_inline _Bool tw_lock_write(struct tw_context *c, struct tw_lock *lock)
{
	return tw_likely(tw_trylock_write(lock)) || tw_lock_wait(c, lock, 1);
}

tw_inline _Bool tw_lock_read(struct tw_context *c, struct tw_lock *lock)
{
	return tw_likely(tw_trylock_read(lock)) || tw_lock_wait(c, lock, 0);
}

tw_inline void tw_unlock_write(struct tw_context *c, struct tw_lock *lock)
{
	__atomic_store_n(&lock->holders, 0, __ATOMIC_RELEASE);
}

tw_inline void tw_unlock_read(struct tw_context *c, struct tw_lock *lock)
{
	__atomic_fetch_sub(&lock->holders, 1, __ATOMIC_RELEASE);
}

#endif
