/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rewrites $variables and the @operators into ordinary expressions. */
#ifndef TW_LOWER_LOWER_H
#define TW_LOWER_LOWER_H

#include "lower/provider.h"

struct lowering {
	struct probe_context *context;
	const struct site *site; /* NULL in a function that no probe lends its variables to */
	bool skip_bad_variables;
	bool hides_fields; /* scripts tell kernels apart by whether a tracepoint has an argument */

	/* Lowers whatever is in an expression, and works out its C type. NULL after an error. */
	struct node *(*lower)(struct lowering *lowering, struct node *node);

	/* Has @node evaluated at the site's entry, and gives what reads it back. NULL after an error. */
	struct node *(*save_at_entry)(struct lowering *lowering, struct node *node);
};

/* For a node_needs_lowering() node. NULL after an error. */
struct node *lower_access(struct lowering *lowering, struct node *node);

/* For an assignment to such a node. */
struct node *lower_store(struct lowering *lowering, struct node *assignment);

/* Returns NULL, or why no variable is known at the site. */
const char *site_list_variables(struct probe_context *context, const struct site *site,
				struct site_variables *variables);
void site_add_fields(struct probe_context *context, const struct site *site,
		     struct site_variables *variables);
const struct site_variable *site_find_variable(const struct site_variables *variables,
					       const char *name);

/* What `->`, `[]`, `&` and `$` in @node apply to. */
struct node *access_root(struct node *node);

/* Whether a return probe reads @node at the function's entry. */
bool is_from_entry(struct lowering *lowering, struct node *node);

#endif
