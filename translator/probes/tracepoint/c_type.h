/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The C types that a format file names. Most need no debuginfo. */
#ifndef TW_PROBES_TRACEPOINT_C_TYPE_H
#define TW_PROBES_TRACEPOINT_C_TYPE_H

#include "probes/tracepoint/event.h"

/* Such as "unsigned long" or "const struct page *". NULL if it is no type, or not a known one. */
struct ctype *event_c_type(const struct event *event, const char *spelling);

bool event_enumerator(const struct event *event, const char *name, int64_t *value);

#endif
