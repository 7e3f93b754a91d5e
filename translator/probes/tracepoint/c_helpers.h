/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions that print formats call, as far as they can be worked out away from the kernel. */
#ifndef TW_PROBES_TRACEPOINT_C_HELPERS_H
#define TW_PROBES_TRACEPOINT_C_HELPERS_H

#include "probes/tracepoint/c_parser.h"

/* The rows of a table, { VALUE, NAME }, come as one argument each. */
struct c_value c_call(const struct event *event, const char *name,
		      const struct c_values *arguments);

#endif
