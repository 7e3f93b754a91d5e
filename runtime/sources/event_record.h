/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A bare record() at a tracepoint. One handler serves any number of them. Handler context. */
#ifndef TW_SOURCES_EVENT_RECORD_H
#define TW_SOURCES_EVENT_RECORD_H

#include "event_fields.h"

/* Takes the steps in c->probe->kind->record. Returns 0, as a print does. */
long tw_record_event(struct tw_context *c);

#endif
