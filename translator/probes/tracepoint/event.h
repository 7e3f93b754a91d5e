/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tracepoint, and the event that ftrace makes of it: its fields, and how they are printed. */
#ifndef TW_PROBES_TRACEPOINT_EVENT_H
#define TW_PROBES_TRACEPOINT_EVENT_H

#include "common/event_expression.h"
#include "debuginfo/module.h"
#include "lower/provider.h"
#include "runtime/shared/event_field.h"

#define TRACEPOINT_ARGUMENTS_MAX 17 /* as in runtime/sources/tracepoint_callback.h */

struct event_field {
	const char *name;
	const char *type_name; /* of the elements, if it has any */
	struct tw_record_step step; /* where it is, and what */
	const struct event_expression *shown; /* its flags' names or the like; or NULL */
};

struct event {
	struct probe_context *context;
	struct kernel_module *module;
	struct VEC_OF(struct event_field) fields; /* and last, the globals that its text needs */

	/* Its text, as one of our printfs. The format is NULL if that calls code of the kernel's. */
	const char *format;
	struct expression_list arguments;
};

/* The data of a tracepoint's site. */
struct tracepoint {
	const char *name, *system;
	struct kernel_module *module; /* NULL: the kernel itself */
	struct cmember_list arguments;
	bool described;
	bool is_numbered, from_wildcard;
	const struct event *event;
};

/* Finds the arguments, if that has not been done. Returns whether they are known. */
bool tracepoint_describe(struct probe_context *context, struct tracepoint *tracepoint);

/* NULL if it has none. */
const struct event *tracepoint_event(struct probe_context *context, struct tracepoint *tracepoint);

/* NULL if there is none. A global is not one. */
const struct event_field *event_find_field(const struct event *event, const char *name);

static inline bool field_is_string(const struct event_field *field)
{
	return field->step.kind == TW_STEP_TEXT || field->step.kind == TW_STEP_POINTED_TEXT;
}

#endif
