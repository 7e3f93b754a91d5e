/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Profiling: handlers that run when a counter overflows. */
#ifndef TW_SOURCES_SAMPLE_H
#define TW_SOURCES_SAMPLE_H

#include "../script/descriptor.h"

struct tw_sample_site {
	struct tw_site site;
	const char *event;
	const char *code; /* see counter_code.h */
	long period; /* events between samples; or 0, and */
	long frequency; /* samples a second */
	const char *path; /* only in this program; or NULL */
	long pid; /* only in this process; or 0 */
};

extern const struct tw_source tw_sample_source;

#endif
