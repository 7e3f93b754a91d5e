/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tools in examples/. A tool's first comment is its help, and a link gives it another name. */
#ifndef TW_DRIVER_TOOLS_H
#define TW_DRIVER_TOOLS_H

#include "common/vec.h"

/* NULL, after a complaint, if there is none. */
const char *tool_path(struct arena *arena, const char *name);

/* Each once, sorted. */
struct strings tool_names(struct arena *arena);

/* What follows "LABEL: " on a line of its help; or NULL. */
const char *tool_line(struct arena *arena, const char *path, const char *label);

void tools_list(struct arena *arena);
bool tool_print_help(struct arena *arena, const char *name);

#endif
