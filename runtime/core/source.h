/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A kind of hook. The session calls these in process context, under its mutex, once for the
 * script's binding of that kind. Events may arrive as soon as a hook is attached: the gate holds
 * them back until the begin probes have run.
 */
#ifndef TW_CORE_SOURCE_H
#define TW_CORE_SOURCE_H

#include "alloc.h"
#include "gate.h"

struct tw_source {
	/* Returns 0, or tw_refuse()'s error. */
	int (*attach)(const struct tw_binding *binding);

	/* Optional: the gate has just opened. */
	void (*start)(void);

	/*
	 * Undoes attach, also one that failed half way, and adds to tw_state.missed. On return no
	 * callback can start; the session then waits for those that run with preemption off.
	 */
	void (*detach)(void);
};

#endif
