/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Profiling: handlers that run when a counter overflows. */
#ifndef TW_SOURCES_PMU_SAMPLE_H
#define TW_SOURCES_PMU_SAMPLE_H

#include "script/descriptor.h"
#include "shared/user_site.h"

struct tw_sample_site {
	struct tw_site site;
	const char *event;
	const char *code; /* see counter_code.h */
	long period; /* events between samples; or 0, and */
	long frequency; /* samples a second */
	struct tw_user_scope scope; /* with neither member, every task */
};

extern const struct tw_source tw_sample_source;

#endif
