/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Memory that handlers can take. Each node has a stack of blocks, which a thread keeps filled, and
 * each CPU cuts its pieces from a block of its own. No piece is given back before the session ends.
 */
#ifndef TW_STATE_RESERVE_H
#define TW_STATE_RESERVE_H

#include "state.h"

/* These are for process context, under the session's mutex. The first two come before the start. */
void tw_reserve_expect(size_t piece_size); /* each statement of a run may take one */
void tw_reserve_expect_few(size_t piece_size);
int tw_reserve_start(void);
void tw_reserve_review(void); /* a CPU has been added */
void tw_reserve_stop(void);

/* In @cpu's handler, or with it marked busy. Zeroed; or NULL. */
void *tw_reserve_take(struct tw_cpu *cpu, size_t size, enum tw_sharing sharing);

/* Any context: whether the reserve is empty for lack of memory, and not of time. */
bool tw_reserve_is_at_limit(void);

#endif
