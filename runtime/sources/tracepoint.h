/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Kernel tracepoints. Their arguments are c->args, each widened to a word with no sign extension. */
#ifndef TW_SOURCES_TRACEPOINT_H
#define TW_SOURCES_TRACEPOINT_H

#include "script/descriptor.h"
#include "script/text.h"

#define TW_TRACEPOINT_ARGS_MAX 17

struct tw_tracepoint_site {
	struct tw_site site;
	const char *name;
	long arg_count;
	const char *module; /* NULL: the kernel itself */
};

extern const struct tw_source tw_tracepoint_source;

/* $$name or $$system, from a probe point that ends in trace("system:name") or trace("name"). */
static inline void tw_tracepoint_title(const struct tw_context *c, char *to, long is_name)
{
	const char *start = c->probe->point, *colon = 0, *end = start;
	long length = 0;

	for (; *end != '"' || end[1] != ')' || end[2]; end++) {
		if (*end == '"') {
			start = end + 1;
			colon = 0;
		} else if (*end == ':') {
			colon = end;
		}
	}
	if (!is_name)
		end = colon ?: start;
	else if (colon)
		start = colon + 1;
	for (; start + length < end && length < MAXSTRINGLEN - 1; length++)
		to[length] = start[length];
	to[length] = '\0';
}

#endif
