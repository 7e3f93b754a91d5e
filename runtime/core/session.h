/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The order of start-up, rollback and teardown. Process context; one mutex serialises it all. */
#ifndef TW_CORE_SESSION_H
#define TW_CORE_SESSION_H

#include "shared/abi.h"

int tw_session_setup(struct tw_setup *setup);
int tw_session_assign(const struct tw_assignment *assignment);
int tw_session_scope(const struct tw_scope *scope);
long tw_session_set_counters_up(unsigned int request, unsigned long argument);
int tw_session_start(void);
int tw_session_stop(void);
void tw_session_status(struct tw_status *status);

/* Ring @number, once the session is set up; or NULL. Takes no lock. */
struct tw_ring *tw_session_ring(unsigned long number);

/* The flight recorder's requests. */
int tw_session_hand_over(const struct tw_handover *handover);
int tw_session_read_handover(struct tw_handover *handover);
int tw_session_take_over(void);

/*
 * Nobody is listening any more. Returns true if the session was handed over, and so goes on;
 * otherwise takes the probes down, and runs no end probe.
 */
bool tw_session_abandon(void);

/* Waits for what raise() has deferred. lib/raise.c defines it, if it is linked. */
void tw_finish_signals(void);

/* At unload. */
void tw_session_destroy(void);

#endif
