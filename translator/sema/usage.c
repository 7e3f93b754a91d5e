// SPDX-License-Identifier: GPL-2.0-or-later
/* Which functions and globals can be reached, and how often each variable is read and written. */
#include "sema/passes.h"

#define CALL_CHAIN_MAX 500
/* Passes recurse into the functions called, so the nesting along a chain of calls adds up. */
#define CHAIN_NESTING_MAX 8000

struct counter {
	struct program *program;
	unsigned depth, nesting;
};

static void count_body(struct counter *counter, struct body *body);
static void count_node(struct counter *counter, struct node *node, bool value_used);

static void count_variable(struct counter *counter, struct node *node, bool reads, bool writes)
{
	struct variable *variable = node->variable;

	if (variable->storage == STORAGE_GLOBAL && !variable->number) {
		vec_push(counter->program->arena, &counter->program->globals, variable);
		variable->number = counter->program->globals.count;
	}
	variable->reads += reads;
	variable->writes += writes;
}

static void count_target(struct counter *counter, struct node *target, bool reads, bool writes)
{
	if (!node_base(target)) {
		count_node(counter, target, true);
		return;
	}
	count_variable(counter, node_base(target), reads, writes);
	vec_for_each(key, &target->list)
		count_node(counter, key, true);
}

static void count_function(struct counter *counter, struct function *function)
{
	struct program *program = counter->program;

	if (function->visited == program->walk)
		return;
	function->visited = program->walk;
	if (++counter->depth > CALL_CHAIN_MAX || counter->nesting > CHAIN_NESTING_MAX)
		diag_error(
			program->diag, function->token,
			"functions call each other more than %d deep, or with more than %d levels of nesting in all",
			CALL_CHAIN_MAX, CHAIN_NESTING_MAX);
	else
		count_body(counter, &function->body);
	counter->depth--;
	function->number = program->functions.count;
	vec_push(program->arena, &program->functions, function);
}

static bool is_scripts_local(struct node *target)
{
	return target->kind == NODE_VARIABLE && target->variable->storage != STORAGE_GLOBAL &&
	       token_is_users(target->token);
}

/* As in SystemTap, a script reads a local by updating it, and any variable by deleting it. */
static bool reads_target(struct node *change, bool value_used)
{
	if (change->kind == NODE_DELETE)
		return is_scripts_local(change->left) ||
		       is_scripts_global(node_base(change->left)->variable);
	return change->op != OP_NONE && change->op != OP_AGGREGATE &&
	       (value_used || is_scripts_local(change->left));
}

static void count_parts(struct counter *counter, struct node *node, bool value_used)
{
	switch (node->kind) {
	case NODE_VARIABLE:
		return count_variable(counter, node, true, node->flags & PRAGMA_WRITES);
	case NODE_ASSIGN:
		count_target(counter, node->left, reads_target(node, value_used), true);
		return count_node(counter, node->right, true);
	case NODE_DELETE:
		return count_target(counter, node->operand, reads_target(node, false), true);
	case NODE_CALL:
		if (node->overloads)
			vec_for_each(function, node->overloads)
				count_function(counter, function);
		break;
	default:
		break;
	}
	node_for_each_slot(slot, node) {
		bool is_set = (node->kind == NODE_TRY && slot == &node->message) ||
			      (node->kind == NODE_FOREACH && slot != &node->array &&
			       slot != &node->limit && slot != &node->body);

		if (is_set)
			count_variable(counter, *slot, false, true);
		else
			count_node(counter, *slot, node->kind != NODE_EVALUATE);
	}
}

static void count_node(struct counter *counter, struct node *node, bool value_used)
{
	counter->nesting++;
	count_parts(counter, node, value_used);
	counter->nesting--;
}

static void reset(const struct variable_list *variables)
{
	vec_for_each(variable, variables)
		variable->reads = variable->writes = variable->number = 0;
}

static void count_body(struct counter *counter, struct body *body)
{
	reset(&body->locals);
	count_node(counter, body->code, true);
	vec_push(counter->program->arena, &counter->program->bodies, body);
}

void find_usage(struct program *program)
{
	struct counter counter = { program };

	reset(&program->globals);
	program->globals.count = program->functions.count = program->bodies.count = 0;
	program->walk++;
	/* A script's own scalars can be set with -G, whether or not anything uses them. */
	vec_for_each(unit, &program->units)
		vec_for_each(global, &unit->globals)
			if (global->initial && unit->source->kind == SOURCE_USER)
				count_variable(&counter, &(struct node){ .variable = global },
					       false, false);
	vec_for_each(handler, &program->handlers) {
		reset(&handler->saved);
		if (handler->entry.code)
			count_body(&counter, &handler->entry);
		count_body(&counter, &handler->body);
	}
}
