/* SPDX-License-Identifier: GPL-2.0-or-later */
/* stap -t: every probe's handler is tw_timing_run(), which times the real one. */
#ifndef TW_LIB_TIMING_H
#define TW_LIB_TIMING_H

#include "script/descriptor.h"

struct tw_timed_probe {
	void (*handler)(struct tw_context *c);
	const char *place; /* in the script */
};

/* In generated C, in the order of tw_script.probes. */
extern const struct tw_timed_probe tw_timed_probes[];

extern const struct tw_source tw_timing_source;

void tw_timing_run(struct tw_context *c);

/* These take no lock, so while other handlers run their figures are only close. */
void tw_timing_report(struct tw_context *c);
void tw_timing_monitor(struct tw_context *c, long seconds);

/* Obeys a key that was typed to --monitor. */
void tw_timing_key(struct tw_context *c, char key);

#endif
