// SPDX-License-Identifier: GPL-2.0-or-later
/* Removes assignments that nothing reads, and code that has no effect. A possible error is no effect. */
#include "sema/passes.h"

/* Each round takes one link from a chain of unread assignments. What is left does no harm. */
#define ROUNDS_MAX 100

struct simplifier {
	struct program *program;
	bool warns; /* only in the first round, which sees the code as it was written */
	bool changed;
};

/* A script's global is printed at the end if nothing else reads it. */
static bool is_needed(const struct variable *variable)
{
	return variable->reads || is_scripts_global(variable);
}

static bool is_unread(struct node *target)
{
	const struct variable *variable = node_base(target) ? node_base(target)->variable : NULL;

	if (!variable || is_needed(variable))
		return false;
	vec_for_each(key, &target->list)
		if (has_effect(key))
			return false;
	return true;
}

static bool should_warn(const struct simplifier *simplifier, const struct node *node)
{
	return simplifier->warns && node->token->source->kind == SOURCE_USER;
}

static struct node *nothing(struct simplifier *simplifier, const struct node *replaced)
{
	return node_new(simplifier->program->arena, NODE_BLOCK, replaced->token);
}

static bool is_idle_foreach(const struct node *loop)
{
	vec_for_each(key, &loop->list)
		if (is_needed(key->variable))
			return false;
	return node_is_empty(loop->body) && !loop->value && !has_effect(loop);
}

/* One that plainly never ends is kept, to run into MAXACTION. */
static bool is_idle_loop(const struct node *loop)
{
	return node_is_empty(loop->body) && loop->test && loop->test->kind != NODE_NUMBER &&
	       !has_effect(loop);
}

/* A statement with the effects of @value, and none of the work that only gives its result. */
static struct node *effects_of(struct simplifier *simplifier, struct node *value)
{
	struct arena *arena = simplifier->program->arena;
	struct node *block = nothing(simplifier, value), *statement;

	if (has_own_effect(value) || node_needs_lowering(value))
		return has_effect(value) ?
			       node_new(arena, NODE_EVALUATE, value->token, .operand = value) :
			       block;
	if (value->kind == NODE_TERNARY || value->op == OP_AND || value->op == OP_OR) {
		statement = node_new(arena, NODE_IF, value->token, .condition = value->condition,
				     .then = block);
		*(value->op == OP_OR ? &statement->otherwise : &statement->then) =
			effects_of(simplifier, value->right);
		if (value->otherwise)
			statement->otherwise = effects_of(simplifier, value->otherwise);
		return node_is_empty(statement->then) && node_is_empty(statement->otherwise) ?
			       effects_of(simplifier, value->condition) :
			       statement;
	}
	node_for_each_slot(slot, value) {
		statement = effects_of(simplifier, *slot);
		if (!node_is_empty(statement))
			vec_push(arena, &block->list, statement);
	}
	return block->list.count == 1 ? block->list.items[0] : block;
}

static struct node *simplified(struct simplifier *simplifier, struct node *node)
{
	struct node *rest;
	unsigned kept = 0;

	switch (node->kind) {
	case NODE_ASSIGN:
		if (!is_unread(node->left))
			return node;
		if (should_warn(simplifier, node))
			diag_warning(simplifier->program->diag, node->left->token,
				     "'%s' is assigned and never read",
				     node_base(node->left)->text);
		return node->right;
	case NODE_EVALUATE:
		if (has_own_effect(node->operand))
			return node;
		rest = effects_of(simplifier, node->operand);
		return rest->kind == NODE_EVALUATE && rest->operand == node->operand ? node : rest;
	case NODE_DELETE:
		return is_unread(node->operand) ? nothing(simplifier, node) : node;
	case NODE_IF:
		return node_is_empty(node->then) && node_is_empty(node->otherwise) ?
			       effects_of(simplifier, node->condition) :
			       node;
	case NODE_FOR:
		return is_idle_loop(node) ? nothing(simplifier, node) : node;
	case NODE_FOREACH:
		return is_idle_foreach(node) ? nothing(simplifier, node) : node;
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

	node_for_each_slot(slot, node) {
		bool in_heading = node->kind == NODE_FOR && slot != &node->body;

		if ((*slot)->kind == NODE_EVALUATE && !in_heading &&
		    should_warn(simplifier, *slot) && !has_effect(*slot))
			diag_warning(simplifier->program->diag, (*slot)->token,
				     "this statement has no effect");
		simplify_slot(simplifier, slot);
	}
	*place = simplified(simplifier, node);
	simplifier->changed |= *place != node;
}

/* Returns whether anything changed; if not, usage and effects are up to date. */
static bool run_round(struct program *program, bool may_change)
{
	struct simplifier simplifier = { program, .warns = !program->simplified };

	find_usage(program);
	find_effects(program);
	if (program->unoptimised || program->diag->errors || !may_change)
		return false;
	program->simplified = true;
	vec_for_each(body, &program->bodies)
		simplify_slot(&simplifier, &body->code);
	return simplifier.changed;
}

void simplify_once(struct program *program)
{
	run_round(program, true);
}

void simplify(struct program *program)
{
	for (unsigned round = 0; run_round(program, round < ROUNDS_MAX); round++)
		;
}
