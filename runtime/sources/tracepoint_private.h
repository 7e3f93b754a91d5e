/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What tracepoint.c and event_fields.c share. */
#ifndef TW_SOURCES_TRACEPOINT_PRIVATE_H
#define TW_SOURCES_TRACEPOINT_PRIVATE_H

#include "core/meter.h"
#include "core/tracepoint_hook.h"
#include "tracepoint.h"
#include "tracepoint_callback.h"

/* One for each site. Those in modules change under the notifier's mutex. */
struct tw_tracepoint {
	struct tw_tracepoint_hook hook;
	const struct tw_tracepoint_site *site;
	enum tw_hook_kind kind;
	struct trace_event_file
		*file; /* where the kernel writes its fields; NULL if none is used */
};

/*
 * Process context. They do nothing unless event_fields.c is linked. A tracepoint is prepared once,
 * and one in a module is bound each time that is loaded, before its hook is attached.
 */
int tw_fields_prepare(struct tw_tracepoint *tracepoint);
int tw_fields_bind(struct tw_tracepoint *tracepoint, const struct module *module);
void tw_fields_release(void);

#endif
