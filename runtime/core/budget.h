/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What bounds one run of a handler: its statements, the steps of its long operations, and its waits
 * for locks. Handler context; each context has its own budget.
 */
#ifndef TW_CORE_BUDGET_H
#define TW_CORE_BUDGET_H

#include "state/state.h"

/* Counts a microsecond of waiting for a lock. Returns false if the run may wait no longer. */
bool tw_budget_wait(struct tw_cpu *cpu);

/* Process context, under the session's mutex: before each begin, end or error probe. */
void tw_budget_begin_in_session(unsigned long rows);

/* In such a probe: it has come to a thread, which earns it as much as a row does the first time. */
void tw_budget_reach_thread(long tid);

/* The same, before the end probes: the signal that ended the session is not meant for them. */
void tw_budget_overlook_signals(void);

/* Process context: whether the user has asked staprun to stop. It blocks the signals that say so. */
bool tw_user_wants_to_stop(void);

#endif
