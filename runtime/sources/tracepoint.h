/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Kernel tracepoints. Their arguments are c->args, each widened to a word with no sign extension. */
#ifndef TW_SOURCES_TRACEPOINT_H
#define TW_SOURCES_TRACEPOINT_H

#include "script/descriptor.h"
#include "script/text.h"

struct tw_tracepoint_site {
	struct tw_site site;
	const char *name;
	long arg_count; /* the most that there can be, if it is not known */
	const char *module; /* NULL: the kernel itself */
	void *callback; /* of the tracepoint's own type, where the kernel checks that; or NULL */
	void *caller; /* then, what calls another callback with a hit's arguments */
};

extern const struct tw_source tw_tracepoint_source;

tw_inline void tw_tracepoint_name(const struct tw_context *c, char *to)
{
	tw_string_set(to, c->probe->kind->event);
}

tw_inline void tw_tracepoint_system(const struct tw_context *c, char *to)
{
	tw_string_set(to, c->probe->kind->system);
}

#endif
