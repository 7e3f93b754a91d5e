/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The C in an event's print format: a string and its arguments, with the kernel's macros expanded. */
#ifndef TW_PROBES_TRACEPOINT_C_PARSER_H
#define TW_PROBES_TRACEPOINT_C_PARSER_H

#include "probes/tracepoint/c_value.h"
#include "probes/tracepoint/event.h"

struct c_values VEC_OF(struct c_value);

/* One that needs the kernel's own code has no node. The globals that it reads are added to @event's fields. */
struct c_values c_parse_arguments(struct event *event, const char *text);

#endif
