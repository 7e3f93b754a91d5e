/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the types and globals that operators name, in the files that their last argument names. */
#ifndef TW_LOWER_LOOKUP_H
#define TW_LOWER_LOOKUP_H

#include "lower/lower.h"

/* @files is such as "kernel", "ext4:kernel" or "<sys/time.h>"; NULL: the site's own. */
struct ctype *lookup_type(struct lowering *lowering, const struct node *name, const char *files);

/*
 * @name is "variable" or "variable@file.c". If there is no such global, an error is recorded only if
 * it is @required.
 */
bool lookup_global(struct lowering *lowering, const struct node *name, const char *files,
		   bool required, struct place *place);

/* The address of such a global, in a file that has no DWARF at hand. NULL, with no error, otherwise. */
struct node *lookup_symbol(struct lowering *lowering, const struct node *name, const char *files);

#endif
