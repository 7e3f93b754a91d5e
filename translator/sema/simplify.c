// SPDX-License-Identifier: GPL-2.0-or-later
/* Removes assignments that nothing reads, and code that has no effect. A possible error is no effect. */
#include "sema/passes.h"

/* Each round takes one link from a chain of unread assignments. What is left does no harm. */
#define ROUNDS_MAX 100

struct simplifier {
	struct program *program;
	bool changed;
};

static bool is_unread(struct node *target)
{
	const struct variable *variable = node_base(target) ? node_base(target)->variable : NULL;

	if (!variable || variable->reads || variable->displayed)
		return false;
	vec_for_each(key, &target->list)
		if (has_effect(key))
			return false;
	return true;
}

static void warn_unread(struct program *program, const struct node *assignment)
{
	const struct variable *variable = node_base(assignment->left)->variable;

	/* An alias offers variables for its users to take or leave. */
	vec_for_each(unit, &program->units)
		if (unit->source == assignment->token->source && unit->aliases.count)
			return;
	if (assignment->token->source->kind == SOURCE_USER && program->walk == 2)
		diag_warning(program->diag, assignment->left->token,
			     "'%s' is assigned and never read", variable->name);
}

static struct node *nothing(struct simplifier *simplifier, const struct node *replaced)
{
	return node_new(simplifier->program->arena, NODE_BLOCK, replaced->token);
}

static bool is_idle_loop(const struct node *loop)
{
	vec_for_each(key, &loop->list)
		if (key->variable->reads || key->variable->displayed)
			return false;
	return node_is_empty(loop->body) && !loop->value && !has_effect(loop);
}

static struct node *simplified(struct simplifier *simplifier, struct node *node)
{
	unsigned kept = 0;

	switch (node->kind) {
	case NODE_ASSIGN:
		if (!is_unread(node->left))
			return node;
		warn_unread(simplifier->program, node);
		return node->right;
	case NODE_EVALUATE:
		return has_effect(node->operand) ? node : nothing(simplifier, node);
	case NODE_DELETE:
		return is_unread(node->operand) ? nothing(simplifier, node) : node;
	case NODE_IF:
		if (node_is_empty(node->then) && node_is_empty(node->otherwise) &&
		    !has_effect(node->condition))
			return nothing(simplifier, node);
		return node;
	case NODE_FOREACH:
		return is_idle_loop(node) ? nothing(simplifier, node) : node;
	case NODE_TRY:
		return node_is_empty(node->attempt) ? node->attempt : node;
	case NODE_BLOCK:
		vec_for_each(statement, &node->list)
			if (!node_is_empty(statement))
				node->list.items[kept++] = statement;
		node->list.count = kept;
		return node;
	default:
		return node;
	}
}

static void simplify_slot(struct simplifier *simplifier, struct node **place)
{
	struct node *node = *place;

	node_for_each_slot(slot, node)
		simplify_slot(simplifier, slot);
	*place = simplified(simplifier, node);
	simplifier->changed |= *place != node;
}

void simplify(struct program *program)
{
	struct simplifier simplifier = { program };
	unsigned rounds = 0;

	do {
		simplifier.changed = false;
		find_usage(program);
		find_effects(program);
		if (program->unoptimised || program->diag->errors || rounds++ == ROUNDS_MAX)
			return;
		vec_for_each(body, &program->bodies)
			simplify_slot(&simplifier, &body->code);
	} while (simplifier.changed);
}
