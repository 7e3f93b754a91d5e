/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A bare record() at a tracepoint: ftrace's fields and text, and the arguments. */
#ifndef TW_PROBES_TRACEPOINT_RECORD_H
#define TW_PROBES_TRACEPOINT_RECORD_H

#include "lower/provider.h"

/* NULL if the tracepoint has no fields. */
struct node *tracepoint_lower_record(struct probe_context *context, const struct site *site,
				     const struct token *at);

#endif
