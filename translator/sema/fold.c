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

/* As runtime/script/arithmetic.h does. A division by 0 is left to fail when it runs. */
static bool calculate(enum op op, int64_t left, int64_t right, int64_t *value)
{
	uint64_t a = left, b = right;

	switch (op) {
	case OP_ADD:
		*value = (int64_t)(a + b);
		break;
	case OP_SUBTRACT:
		*value = (int64_t)(a - b);
		break;
	case OP_MULTIPLY:
		*value = (int64_t)(a * b);
		break;
	case OP_DIVIDE:
		*value = right == -1 ? (int64_t)-a : left / (right ?: 1);
		return right;
	case OP_REMAINDER:
		*value = right == -1 ? 0 : left % (right ?: 1);
		return right;
	case OP_SHIFT_LEFT:
		*value = (int64_t)(a << b % 64);
		break;
	case OP_SHIFT_RIGHT:
		*value = left >> b % 64;
		break;
	case OP_SHIFT_RIGHT_UNSIGNED:
		*value = (int64_t)(a >> b % 64);
		break;
	case OP_BIT_AND:
		*value = left & right;
		break;
	case OP_BIT_OR:
		*value = left | right;
		break;
	case OP_BIT_XOR:
		*value = left ^ right;
		break;
	case OP_AND:
		*value = left && right;
		break;
	case OP_OR:
		*value = left || right;
		break;
	default:
		*value = compares(op, (left > right) - (left < right));
		return op_is_comparison(op);
	}
	return true;
}

/* Whether @operand gives the same result whatever the other operand is. */
static bool dominates(enum op op, const struct node *operand, bool on_left)
{
	int64_t number = operand->number;

	if (!is_number(operand))
		return false;
	switch (op) {
	case OP_OR:
		return number;
	case OP_AND:
	case OP_MULTIPLY:
	case OP_BIT_AND:
		return !number;
	case OP_BIT_OR:
		return number == -1;
	case OP_REMAINDER:
		return !on_left && number == 1;
	case OP_SHIFT_LEFT:
	case OP_SHIFT_RIGHT_UNSIGNED:
		return on_left && !number;
	case OP_SHIFT_RIGHT:
		return on_left && (!number || number == -1);
	case OP_LESS:
	case OP_GREATER_EQUAL:
		return number == (on_left ? INT64_MAX : INT64_MIN);
	case OP_GREATER:
	case OP_LESS_EQUAL:
		return number == (on_left ? INT64_MIN : INT64_MAX);
	default:
		return false;
	}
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
	if (dominates(node->op, left, true) && (skips_right || !has_effect(right)))
		return calculate(node->op, left->number, 0, value);
	return dominates(node->op, right, false) && !has_effect(left) &&
	       calculate(node->op, 0, right->number, value);
}

static int64_t calculate_unary(enum op op, int64_t operand)
{
	if (op == OP_SUBTRACT)
		return (int64_t)(0 - (uint64_t)operand);
	return op == OP_NOT ? !operand : op == OP_COMPLEMENT ? ~operand : operand;
}

struct node *fold_constant(struct arena *arena, struct node *node)
{
	int64_t value;

	if (node->kind == NODE_UNARY && is_number(node->operand))
		return node_number(arena, node->token,
				   calculate_unary(node->op, node->operand->number));
	if (node->kind == NODE_BINARY && fold_binary(node, &value))
		return node_number(arena, node->token, value);
	if ((node->kind == NODE_TERNARY || node->kind == NODE_IF) && is_number(node->condition))
		return (node->condition->number ? node->then : node->otherwise) ?:
			       node_new(arena, NODE_BLOCK, node->token);
	if (node->kind == NODE_FOREACH && node->limit && is_number(node->limit) &&
	    node->limit->number <= 0 && !has_effect(node->array))
		return node_new(arena, NODE_BLOCK, node->token);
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
