// SPDX-License-Identifier: GPL-2.0-or-later
/* @probewrite(name), with which an alias asks whether its user's code changes a variable. */
#include "sema/passes.h"

static bool changes(struct node *node, const struct node *name)
{
	if (node->kind == NODE_ASSIGN || node->kind == NODE_DELETE) {
		const struct node *target = node->left;

		while (target->kind == NODE_INDEX || target->kind == NODE_MEMBER ||
		       target->kind == NODE_ELEMENT)
			target = target->left;
		if (target->kind == name->kind && streq(target->text, name->text))
			return true;
	}
	node_for_each_slot(slot, node)
		if (changes(*slot, name))
			return true;
	return false;
}

void answer_probewrite(struct arena *arena, struct node *node, struct node *users_code)
{
	if (node->kind == NODE_OPERATOR && streq(node->text, "@probewrite"))
		*node = *node_number(arena, node->token, changes(users_code, node->list.items[0]));
	node_for_each_slot(slot, node)
		answer_probewrite(arena, *slot, users_code);
}
