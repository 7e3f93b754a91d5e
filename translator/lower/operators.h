/* SPDX-License-Identifier: GPL-2.0-or-later */
/* @cast, @entry, @defined and the other operators that look at the probed code. */
#ifndef TW_LOWER_OPERATORS_H
#define TW_LOWER_OPERATORS_H

#include "lower/lower.h"

/* An operator gives either an object, which ->, [] and & can apply to, or a value. */
struct at_operator {
	const char *name;
	/* 'e' for an expression, 's' for a string and 'n' for a number; upper case if optional. */
	const char *arguments;
	bool (*locate)(struct lowering *lowering, struct node *node, struct place *place);
	struct node *(*evaluate)(struct lowering *lowering, struct node *node);
};

const struct at_operator *at_operator_find(const struct probe_context *context, const char *name);
bool at_operator_check(struct lowering *lowering, const struct at_operator *known,
		       const struct node *node);
struct node *lower_at_operator(struct lowering *lowering, struct node *node);

/* Finds the object that an expression names. */
bool lower_place(struct lowering *lowering, struct node *node, struct place *place);

#endif
