/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Performance events, as the machine that a module is for will see them. */
#ifndef TW_PROBES_PMU_EVENTS_H
#define TW_PROBES_PMU_EVENTS_H

#include "lower/provider.h"

/* The event's code for a site; NULL with an error recorded. */
const char *event_code(struct probe_context *context, const struct token *at, const char *event);

/* For --list-events. @arch and @model are the options, or NULL. Says why, if it lists nothing. */
bool events_list(struct arena *arena, const char *pattern, const char *arch, const char *model);

#endif
