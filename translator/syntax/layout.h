/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lays a script out one way. Only white space changes: macros and conditionals are not expanded. */
#ifndef TW_SYNTAX_LAYOUT_H
#define TW_SYNTAX_LAYOUT_H

#include "syntax/parse.h"

/* NULL, with an error recorded, if the script is too broken to be sure of. */
const char *layout_source(struct diagnostics *diag, const struct parse_settings *settings,
			  const struct source *source);

#endif
