/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ftrace's instances, and their buffers. Process context. */
#ifndef TW_COMPAT_TRACE_EVENTS_H
#define TW_COMPAT_TRACE_EVENTS_H

#include <linux/ring_buffer.h>
#include <linux/trace.h>
#include <linux/trace_events.h>

#include "features.h"

#define TW_RING_BUFFER_REREADS_HEADERS IS_ENABLED(CONFIG_RING_BUFFER_VALIDATE_TIME_DELTAS)

/* With no events of its own, where that can be asked for. NULL if it cannot be made. */
static inline struct trace_array *tw_trace_instance_get(const char *name)
{
#if TW_HAVE_INSTANCE_SYSTEMS
	return trace_array_get_by_name(name, "");
#else
	return trace_array_get_by_name(name);
#endif
}

/* An instance's layout is private. A reservation names its buffer, even one too large to be made. */
static inline struct trace_buffer *tw_trace_instance_buffer(struct trace_array *instance)
{
	struct trace_event_file file = { .tr = instance };
	struct trace_buffer *buffer = NULL;

#if TW_HAVE_TRACE_CONTEXT
	trace_event_buffer_lock_reserve(&buffer, &file, 0, INT_MAX, 0);
#else
	trace_event_buffer_lock_reserve(&buffer, &file, 0, INT_MAX, 0, 0);
#endif
	return buffer;
}

#endif
