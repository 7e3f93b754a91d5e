/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tracepoint's fields in a handler: as $variables, and through @field and its kin. */
#ifndef TW_PROBES_TRACEPOINT_FIELDS_H
#define TW_PROBES_TRACEPOINT_FIELDS_H

#include "lower/provider.h"

/* Each has ROLE_FIELD. */
void list_fields(struct probe_context *context, const struct site *site,
		 struct site_variables *variables);
bool locate_field(const struct site_variable *variable, const struct token *at,
		  struct place *place);

#endif
