/* SPDX-License-Identifier: GPL-2.0-or-later */
/* timer.profile: a timer on every CPU, whose handlers get the interrupted code's registers. */
#ifndef TW_SOURCES_TIMER_PROFILE_H
#define TW_SOURCES_TIMER_PROFILE_H

#include "script/descriptor.h"

struct tw_profile_site {
	struct tw_site site;
	long interval; /* nanoseconds */
};

extern const struct tw_source tw_profile_source;

#endif
