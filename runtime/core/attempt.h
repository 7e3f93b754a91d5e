/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A handler cannot wait for a page of user memory. Where its hook can, a run that fails to read one
 * is given up before it has had any effect, the page is brought in, and the handler runs again.
 */
#ifndef TW_CORE_ATTEMPT_H
#define TW_CORE_ATTEMPT_H

#include "state/state.h"

#define TW_INVALID_PAGES_MAX 6

/* One event's. Only its own task touches it. */
struct tw_attempt {
	const struct tw_probe *probes; /* those that have yet to run */
	unsigned long wanted; /* the address that stopped the first of them; or 0 */
	unsigned long invalid[TW_INVALID_PAGES_MAX]; /* pages that will not come */
	unsigned short invalid_count, rounds;
	bool is_last; /* reads may fail now */
};

/* Interrupts off: runs the context's probe. Returns false if it wants a page first. */
bool tw_attempt_run(struct tw_cpu *cpu, struct tw_attempt *attempt);

/* Any context: a read of the current process's memory has failed. */
void tw_attempt_note_failure(unsigned long address);

/* With the map locked: the wanted page's area, if a fault can bring the page in; or NULL. */
struct vm_area_struct *tw_attempt_area(struct tw_attempt *attempt);

/* Process context: brings the wanted page in, or notes that this cannot be done. */
void tw_attempt_fetch(struct tw_attempt *attempt);

/* Process context, after the last handler. */
void tw_attempts_report(void);

#endif
