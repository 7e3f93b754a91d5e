// SPDX-License-Identifier: GPL-2.0-or-later
/* Works out constant expressions, and drops the code that they rule out. */
#include "sema/passes.h"

static bool is_number(const struct node *node)
{
	return node->kind == NODE_NUMBER;
}

static bool compares(enum op op, int order)
{
	if (!order)
		return op == OP_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL;
	return op == OP_NOT_EQUAL || (order < 0 ? op == OP_LESS || op == OP_LESS_EQUAL :
						  op == OP_GREATER || op == OP_GREATER_EQUAL);
}

/* What is not here is left to the C compiler. */
static bool calculate(enum op op, uint64_t left, uint64_t right, int64_t *value)
{
	switch (op) {
	case OP_ADD:
		*value = (int64_t)(left + right);
		return true;
	case OP_SUBTRACT:
		*value = (int64_t)(left - right);
		return true;
	case OP_MULTIPLY:
		*value = (int64_t)(left * right);
		return true;
	case OP_BIT_AND:
		*value = (int64_t)(left & right);
		return true;
	case OP_BIT_OR:
		*value = (int64_t)(left | right);
		return true;
	case OP_AND:
	case OP_OR:
		*value = op == OP_AND ? left && right : left || right;
		return true;
	default:
		*value = compares(op, ((int64_t)left > (int64_t)right) -
					      ((int64_t)left < (int64_t)right));
		return op_is_comparison(op);
	}
}

/* Whether @operand gives the result by itself: 1 for ||, and otherwise 0. */
static bool dominates(enum op op, const struct node *operand)
{
	if (!is_number(operand))
		return false;
	return operand->number ? op == OP_OR :
				 op == OP_AND || op == OP_MULTIPLY || op == OP_BIT_AND;
}

static bool fold_binary(const struct node *node, int64_t *value)
{
	const struct node *left = node->left, *right = node->right;
	bool skips_right = node->op == OP_AND || node->op == OP_OR;

	if (is_number(left) && is_number(right))
		return calculate(node->op, left->number, right->number, value);
	if (left->kind == NODE_STRING && right->kind == NODE_STRING) {
		*value = compares(node->op, strcmp(left->text, right->text));
		return op_is_comparison(node->op);
	}
	*value = node->op == OP_OR;
	return (dominates(node->op, left) && (skips_right || !has_effect(right))) ||
	       (dominates(node->op, right) && !has_effect(left));
}

struct node *fold_constant(struct arena *arena, struct node *node)
{
	int64_t value;

	if (node->kind == NODE_UNARY && node->op == OP_NOT && is_number(node->operand))
		return node_number(arena, node->token, !node->operand->number);
	if (node->kind == NODE_BINARY && fold_binary(node, &value))
		return node_number(arena, node->token, value);
	if ((node->kind == NODE_TERNARY || node->kind == NODE_IF) && is_number(node->condition))
		return (node->condition->number ? node->then : node->otherwise) ?:
			       node_new(arena, NODE_BLOCK, node->token);
	if (node->kind == NODE_FOR && node->test && is_number(node->test) && !node->test->number)
		return node->start ?: node_new(arena, NODE_BLOCK, node->token);
	return node;
}

bool never_completes(const struct node *node)
{
	if (node->kind == NODE_BLOCK)
		return node->list.count && never_completes(vec_last(&node->list));
	return node->kind == NODE_RETURN || node->kind == NODE_NEXT || node->kind == NODE_BREAK ||
	       node->kind == NODE_CONTINUE;
}

static bool fold_tree(struct arena *arena, struct node **place)
{
	struct node *node = *place;
	bool changed = false;

	node_for_each_slot(slot, node)
		changed |= fold_tree(arena, slot);
	vec_for_each(statement, &node->list) {
		if (statement_at + 1 < node->list.count && never_completes(statement)) {
			node->list.count = statement_at + 1;
			changed = true;
		}
	}
	*place = fold_constant(arena, node);
	return changed || *place != node;
}

bool fold_constants(struct program *program)
{
	bool changed = false;

	vec_for_each(body, &program->bodies)
		changed |= fold_tree(program->arena, &body->code);
	return changed;
}
