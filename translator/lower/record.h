/* SPDX-License-Identifier: GPL-2.0-or-later */
/* record(), which a script's own function of that name hides. It becomes a kind of print. */
#ifndef TW_LOWER_RECORD_H
#define TW_LOWER_RECORD_H

#include "lower/lower.h"

#define RECORD_FIELDS_MAX 128

/* With no arguments, the call becomes @record(), which depends on the site. */
void record_rewrite_call(struct probe_context *context, struct node *call);

/* The site's probe point, with its scalar parameters or its return value. */
struct node *record_lower_point(struct lowering *lowering, struct node *node);

/* The number of the format "NAME FIELD=VALUE...". Each of @fields is "KIND NAME". */
unsigned record_add_event(struct probe_context *context, const char *name,
			  const struct strings *fields);

const char *record_name_of(struct arena *arena, const struct site *site);
char record_kind_of(const struct ctype *type);

#endif
