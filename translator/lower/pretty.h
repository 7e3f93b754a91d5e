/* SPDX-License-Identifier: GPL-2.0-or-later */
/* $x$, $x$$, and $$vars and its kin: the probed code's values as text. */
#ifndef TW_LOWER_PRETTY_H
#define TW_LOWER_PRETTY_H

#include "lower/lower.h"

/* For a NODE_PRETTY. NULL after an error. */
struct node *lower_pretty(struct lowering *lowering, struct node *node);

/* The roles of the variables that a node such as $$parms or $$parms$ shows; 0 for other nodes. */
unsigned variable_group_roles(const struct node *node);
struct node *lower_variable_group(struct lowering *lowering, struct node *node);

#endif
