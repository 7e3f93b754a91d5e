/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A kind of hook. The session calls these in process context, under its mutex, once for the
 * script's binding of that kind. Events may arrive as soon as a hook is attached: the gate holds
 * them back until the begin probes have run.
 */
#ifndef TW_CORE_SOURCE_H
#define TW_CORE_SOURCE_H

#include "state/alloc.h"
#include "arming.h"
#include "gate.h"
#include "meter.h"

struct tw_source {
	/* Returns 0, or tw_refuse()'s error. */
	int (*attach)(const struct tw_binding *binding);

	/* Optional: fires early events for what already exists, before the gate admits others. */
	void (*announce)(void);

	/* Optional: the gate has just opened. */
	void (*start)(void);

	/* Optional: @cpu has come online, perhaps not for the first time. Returns as attach does. */
	int (*add_cpu)(unsigned int cpu);

	/*
	 * Optional: makes its hooks agree with tw_site_is_armed(). It runs between attach and detach,
	 * under the arming mutex in place of the session's.
	 */
	void (*rearm)(const struct tw_binding *binding);

	/*
	 * Undoes attach, also one that failed half way, and adds to tw_state.missed. On return no
	 * callback can start; the session then waits for those that run with preemption off.
	 */
	void (*detach)(void);
};

/*
 * Takes a registration's result, and says whether attaching can go on. One site that refuses a
 * probe does not stop a wildcard's others.
 */
int tw_site_registered(const struct tw_site *site, int error);

#endif
