/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Takes hooks out of the kernel while their probes' conditions are false. A handler tests its own
 * condition all the same, so a hook that stays too long costs only time.
 */
#ifndef TW_CORE_ARMING_H
#define TW_CORE_ARMING_H

#include <linux/types.h>

#include "script/descriptor.h"

/* Process context, under the session's mutex: after the begin probes, and before any detach. */
void tw_arming_start(void);
void tw_arming_stop(void);

/* Process context, once nothing can call tw_arming_review(). */
void tw_arming_release(void);

/* After a timer's or a request's handler, which may have changed a condition. Not in an NMI. */
void tw_arming_review(void);

/* Process context: arms what is due, so that a writer to a procfs file loses no later event. */
void tw_arming_catch_up(void);

/* For a source's rearm(). */
static inline bool tw_site_is_armed(const struct tw_site *site)
{
	return !site->condition || site->condition->armed;
}

/* Ends the session if @error is set. */
void tw_arming_check(const struct tw_site *site, int error);

#endif
