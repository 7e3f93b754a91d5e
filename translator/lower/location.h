/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns DWARF's location expressions into script expressions. */
#ifndef TW_LOWER_LOCATION_H
#define TW_LOWER_LOCATION_H

#include "debuginfo/dwarf_scope.h"
#include "lower/code_site.h"

struct locator {
	struct probe_context *context;
	const struct code_file *file;
	const struct site *site; /* may be NULL for a global */
	const struct token *at;
	bool at_entry; /* the registers are still as the function was entered with */
};

/* Returns NULL, or why the value cannot be had. */
const char *locate_expression(const struct locator *locator,
			      const struct dwarf_expression *expression, struct ctype *type,
			      struct place *place);

#endif
