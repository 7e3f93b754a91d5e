// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/emitter.h"
#include "sema/passes.h"

const char *emit_kept(struct coder *coder, struct node *node, bool unstable)
{
	const char *value = emit_expression(coder, node), *copy;
	bool is_own_copy = node->kind == NODE_STRING || node->kind == NODE_BINARY ||
			   node->kind == NODE_CALL || node->kind == NODE_PRINT;

	if (node->type != TYPE_STRING || !unstable || is_own_copy)
		return value;
	copy = new_string(coder);
	store(coder, TYPE_STRING, copy, value);
	return copy;
}

struct strings emit_operands(struct coder *coder, const struct node_list *operands, bool unstable)
{
	struct strings values = {};
	unsigned last_effect = 0;

	vec_for_each(operand, operands)
		if (operand_at && has_effect(operand))
			last_effect = operand_at;
	vec_for_each(operand, operands)
		vec_push(coder->arena, &values,
			 operand->kind == NODE_WILDCARD ?
				 NULL :
				 emit_kept(coder, operand, unstable || operand_at < last_effect));
	return values;
}

const char *emit_value_array(struct coder *coder, const struct node_list *operands, bool unstable)
{
	struct strings values = emit_operands(coder, operands, unstable), items = {};
	const char *name = new_name(coder, "tw_v");

	if (!operands->count)
		return "0";
	vec_for_each(value, &values)
		vec_push(coder->arena, &items,
			 arena_printf(coder->arena,
				      operands->items[value_at]->type == TYPE_STRING ?
					      "{ .string = %s }" :
					      "{ %s }",
				      value ?: "0"));
	line(coder, "const union tw_value %s[] = { %s };", name,
	     strings_join(coder->arena, &items, ", "));
	return name;
}

static const char *arithmetic(struct coder *coder, const struct node *at, const char *left,
			      const char *right)
{
	const char *result;

	switch (at->op) {
	case OP_DIVIDE:
	case OP_REMAINDER:
		result = new_number(coder, "tw_%s(c, %s, %s)",
				    at->op == OP_DIVIDE ? "divide" : "remainder", left, right);
		if (at->right->kind != NODE_NUMBER || !at->right->number)
			check_error(coder, at);
		return result;
	case OP_SHIFT_LEFT:
		return new_number(coder, "tw_shift_left(%s, %s)", left, right);
	case OP_SHIFT_RIGHT:
		return new_number(coder, "tw_shift_right(%s, %s)", left, right);
	case OP_SHIFT_RIGHT_UNSIGNED:
		return new_number(coder, "tw_shift_right_unsigned(%s, %s)", left, right);
	default:
		return new_number(coder, "%s %s %s", left, op_text(at->op), right);
	}
}

static const char *emit_logical(struct coder *coder, struct node *node)
{
	const char *result = new_number(coder, "!!%s", emit_expression(coder, node->left));
	unsigned strings = coder->strings;

	open_block(coder, "if (%s%s) ", node->op == OP_OR ? "!" : "", result);
	line(coder, "%s = !!%s;", result, emit_expression(coder, node->right));
	close_block(coder);
	coder->strings = strings;
	return result;
}

/* A chain of concatenations builds one string, piece by piece. */
static void append_to(struct coder *coder, const char *result, struct node *node)
{
	unsigned strings = coder->strings;

	if (node->kind == NODE_BINARY && node->op == OP_CONCAT) {
		append_to(coder, result, node->left);
		append_to(coder, result, node->right);
		return;
	}
	line(coder, "tw_string_append(%s, %s);", result, emit_expression(coder, node));
	coder->strings = strings;
}

static const char *emit_binary(struct coder *coder, struct node *node)
{
	const char *left, *right;

	if (node->op == OP_AND || node->op == OP_OR)
		return emit_logical(coder, node);
	if (op_is_match(node->op))
		return emit_match(coder, node);
	if (node->op == OP_CONCAT) {
		left = new_string(coder);
		line(coder, "*%s = 0;", left);
		append_to(coder, left, node);
		return left;
	}
	left = emit_kept(coder, node->left,
			 node->left->type == TYPE_STRING && has_effect(node->right));
	right = emit_expression(coder, node->right);
	if (node->left->type != TYPE_STRING)
		return arithmetic(coder, node, left, right);
	if (node->op == OP_EQUAL || node->op == OP_NOT_EQUAL)
		return new_number(coder, "%stw_string_equal(%s, %s)",
				  node->op == OP_EQUAL ? "" : "!", left, right);
	return new_number(coder, "tw_string_compare(%s, %s) %s 0", left, right, op_text(node->op));
}

static const char *emit_ternary(struct coder *coder, struct node *node)
{
	const char *condition = emit_expression(coder, node->condition),
		   *result = new_name(coder, "tw_t");
	unsigned before = coder->strings, after;

	line(coder, "%s%s;", node->type == TYPE_STRING ? "const char *" : "long ", result);
	open_block(coder, "if (%s) ", condition);
	line(coder, "%s = %s;", result, emit_expression(coder, node->then));
	close_block(coder);
	after = coder->strings;
	coder->strings = before;
	open_block(coder, "else ");
	line(coder, "%s = %s;", result, emit_expression(coder, node->otherwise));
	close_block(coder);
	coder->strings = MAX(coder->strings, after);
	return result;
}

/* Returns the assignment's value. */
static const char *assign(struct coder *coder, struct node *node, const char *keys,
			  const char *value)
{
	const char *target, *before;

	if (keys && (node->op == OP_DIVIDE || node->op == OP_REMAINDER))
		arithmetic(coder, node, "0", value);
	target = keys ? emit_element_place(coder, node->left, keys) :
			variable_storage(coder, node->left->variable);
	if (!keys && is_lasting_local(coder, node->left->variable)) {
		line(coder, "%s = %s;", target, value);
		return value;
	}
	if (node->type == TYPE_STRING) {
		line(coder, "tw_string_%s(%s, %s);", node->op == OP_CONCAT ? "append" : "copy",
		     target, value);
		return target;
	}
	if (node->op == OP_NONE) {
		store(coder, TYPE_LONG, target, value);
		return value;
	}
	before = new_number(coder, "%s", target);
	value = arithmetic(coder, node, before, value);
	store(coder, TYPE_LONG, target, value);
	return node->flags & ASSIGN_POSTFIX ? before : value;
}

/* The keys are evaluated first, then the value; the target is read last. */
static const char *emit_assignment(struct coder *coder, struct node *node)
{
	bool is_element = node->left->kind == NODE_INDEX;
	/* Making room in a wrapping array may overwrite an element that a key or the value is in. */
	bool wraps = is_element && node->left->left->variable->wraps;
	const char *keys = is_element ? emit_value_array(coder, &node->left->list,
							 wraps || has_effect(node->right)) :
					NULL;
	const char *value = emit_kept(coder, node->right, wraps), *result;

	if (!coder->asks_to_act || !acts_itself(node))
		return assign(coder, node, keys, value);
	result = new_name(coder, "tw_t");
	line(coder, "%s%s = %s;", node->type == TYPE_STRING ? "const char *" : "long ", result,
	     value);
	open_action(coder, true);
	line(coder, "%s = %s;", result, assign(coder, node, keys, value));
	close_action(coder, true);
	return result;
}

const char *emit_expression(struct coder *coder, struct node *node)
{
	if ((node->kind == NODE_CALL || node->kind == NODE_INTRINSIC) && is_lasting(coder, node))
		return emit_lasting_call(coder, node);
	switch (node->kind) {
	case NODE_NUMBER:
		return literal(coder, TYPE_LONG, number_literal(coder->arena, node->number));
	case NODE_STRING:
		return literal(coder, TYPE_STRING, string_literal(coder->emitter, node->text));
	case NODE_VARIABLE:
		if (node->type == TYPE_STRING)
			return variable_storage(coder, node->variable);
		return node->type == TYPE_STATS ?
			       "0" :
			       new_number(coder, "%s", variable_storage(coder, node->variable));
	case NODE_INDEX:
		return emit_element_read(coder, node);
	case NODE_IN:
		return emit_membership(coder, node);
	case NODE_UNARY:
		return new_number(coder, "%s%s", op_text(node->op),
				  emit_expression(coder, node->operand));
	case NODE_BINARY:
		return emit_binary(coder, node);
	case NODE_TERNARY:
		return emit_ternary(coder, node);
	case NODE_ASSIGN:
		return node->op == OP_AGGREGATE ? emit_aggregation(coder, node) :
						  emit_assignment(coder, node);
	case NODE_CALL:
		return emit_call(coder, node);
	case NODE_PRINT:
		return emit_print(coder, node);
	case NODE_EXTRACT:
		return emit_extraction(coder, node);
	case NODE_EMBEDDED:
		return emit_embedded_expression(coder, node);
	default:
		return emit_intrinsic(coder, node);
	}
}
