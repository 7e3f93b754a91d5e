/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A real-time thread on each CPU, for when a supplier falls behind: its CPU is held up, or many CPUs
 * outrun it. The caller's own preempts the program that is using the supplies, until there are enough.
 */
#ifndef TW_STATE_STAND_INS_H
#define TW_STATE_STAND_INS_H

/* Process context, under the session's mutex. Several may be in @supply at once. */
int tw_stand_ins_start(void (*supply)(void));

/* In a handler with interrupts off. They need not have been started. */
void tw_stand_in_call(void);

/* Process context, once nothing can call them. They need not have been started. */
void tw_stand_ins_stop(void);

#endif
