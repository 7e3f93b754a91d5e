/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Periodic timers. */
#ifndef TW_SOURCES_TIMER_H
#define TW_SOURCES_TIMER_H

#include "script/descriptor.h"

struct tw_timer_site {
	struct tw_site site;
	long interval; /* nanoseconds */
	long spread; /* each interval is longer or shorter by up to this much */
};

extern const struct tw_source tw_timer_source;

#endif
