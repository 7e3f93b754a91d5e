/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From text to declarations. */
#ifndef TW_SYNTAX_PARSE_H
#define TW_SYNTAX_PARSE_H

#include "syntax/conditionals.h"
#include "syntax/unit.h"

/* How deep statements and expressions may nest. Each operator in a chain is one level. */
#define NESTING_MAX 2000

struct parse_settings {
	struct conditions conditions;
	struct strings arguments;
	struct table library_macros;
};

/* Errors are recorded, and the unit has the declarations that had none. */
struct unit *parse_source(struct diagnostics *diag, const struct parse_settings *settings,
			  const struct source *source);

/* Adds the macros of a .stpm file to the settings. */
void parse_macro_library(struct diagnostics *diag, struct parse_settings *settings,
			 const struct source *source);

#endif
