/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From an event's print format to one of our printfs, and to the text of each field. */
#ifndef TW_PROBES_TRACEPOINT_PRINTING_H
#define TW_PROBES_TRACEPOINT_PRINTING_H

#include "probes/tracepoint/event.h"

/* It also settles which arrays and pointers are strings: those that are printed so. */
void event_read_printing(struct event *event, const char *print_format);

#endif
