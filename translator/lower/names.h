/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for numbers: @enumname, and the flags and symbolic values of tracepoints. */
#ifndef TW_LOWER_NAMES_H
#define TW_LOWER_NAMES_H

#include "lower/lower.h"
#include "runtime/shared/unnamed.h"

struct node *name_of_value(struct arena *arena, const struct enumerators *names, struct node *value,
			   enum tw_unnamed unnamed);
struct node *names_of_flags(struct arena *arena, const struct enumerators *names,
			    struct node *flags, const char *delimiter);

struct node *evaluate_enumname(struct lowering *lowering, struct node *node);

#endif
