// SPDX-License-Identifier: GPL-2.0-or-later
/* Code that parses, and can never mean anything. As in SystemTap, only code in use is refused. */
#include "runtime/shared/format.h"
#include "sema/passes.h"

#define LINEAR_BUCKETS_MAX 1024
#define ROWS_PER_POWER_MAX 32
#define VARIANCE_SHIFT_MAX 62

static bool is_variable_or_element(const struct node *node)
{
	return node->kind == NODE_VARIABLE ||
	       (node->kind == NODE_INDEX && node->left->kind == NODE_VARIABLE);
}

static bool check_statistics(struct diagnostics *diag, const struct node *node)
{
	if (!is_variable_or_element(node->operand))
		return diag_error(diag, node->operand->token,
				  "expected a variable or an array element that holds statistics");
	return node->op != OP_VARIANCE || (uint64_t)node->number <= VARIANCE_SHIFT_MAX ||
	       diag_error(diag, node->token, "the shift must be from 0 to %d", VARIANCE_SHIFT_MAX);
}

static bool check_buckets(struct diagnostics *diag, const struct node *node)
{
	struct node *const *given = node->list.items;

	if (given[2]->number <= 0 || given[1]->number < given[0]->number)
		return diag_error(diag, node->token,
				  "a linear histogram needs low <= high, and a step above 0");
	return ((uint64_t)given[1]->number - given[0]->number) / given[2]->number <
		       LINEAR_BUCKETS_MAX ||
	       diag_error(diag, node->token, "a linear histogram has at most %d buckets",
			  LINEAR_BUCKETS_MAX);
}

static void check_rows_per_power(struct diagnostics *diag, const struct node *rows)
{
	if (rows->number < 1 || rows->number > ROWS_PER_POWER_MAX ||
	    rows->number & (rows->number - 1))
		diag_error(diag, rows->token,
			   "each power of two can have 1, 2, 4, 8, 16 or %d buckets",
			   ROWS_PER_POWER_MAX);
}

static bool check_format(struct diagnostics *diag, const struct node *print)
{
	char types[TW_FORMAT_ARGS_MAX];
	int count = tw_format_signature(print->text, types);

	return count == (int)print->list.count ||
	       diag_error(diag, print->token, "this format takes %s%d argument(s), not %u",
			  count < 0 ? "more than " : "", count < 0 ? TW_FORMAT_ARGS_MAX : count,
			  print->list.count);
}

static bool check_one(struct diagnostics *diag, const struct node *node)
{
	switch (node->kind) {
	case NODE_ASSIGN:
		return is_variable_or_element(node->left) ||
		       (node_needs_lowering(node->left) && node->op != OP_AGGREGATE) ||
		       diag_error(diag, node->token,
				  "'%s' needs a variable or an array element to change",
				  node->token->text);
	case NODE_DELETE:
		return is_variable_or_element(node->operand) ||
		       diag_error(diag, node->operand->token,
				  "delete needs a variable or array elements");
	case NODE_EXTRACT:
	case NODE_HISTOGRAM:
		return check_statistics(diag, node);
	case NODE_PRINT:
		return !(node->flags & PRINT_FORMATTED) || check_format(diag, node);
	case NODE_INDEX:
	case NODE_IN:
	case NODE_FOREACH:
		if (node->kind == NODE_IN && node->left->kind != NODE_VARIABLE)
			return diag_error(diag, node->token, "'in' needs an array");
		return node->list.count <= KEYS_MAX ||
		       diag_error(diag, node->token, "an array has at most %d keys", KEYS_MAX);
	case NODE_OPERATOR:
		return !streq(node->text, "@probewrite") ||
		       diag_error(diag, node->token, "@probewrite is for aliases");
	default:
		return true;
	}
}

bool check_forms(struct diagnostics *diag, struct node *node)
{
	bool fine = check_one(diag, node);

	node_for_each_slot(slot, node)
		fine &= check_forms(diag, *slot);
	return fine;
}

static void check_late(struct diagnostics *diag, struct node *node, bool in_loop)
{
	if ((node->kind == NODE_BREAK || node->kind == NODE_CONTINUE) && !in_loop)
		diag_error(diag, node->token, "'%s' is outside any loop", node->token->text);
	else if (node->op == OP_HIST_LINEAR)
		check_buckets(diag, node);
	else if (node->op == OP_HIST_LOG_LINEAR)
		check_rows_per_power(diag, node->list.items[0]);
	node_for_each_slot(slot, node)
		check_late(diag, *slot,
			   in_loop || node->kind == NODE_FOR || node->kind == NODE_FOREACH);
}

bool check_translatable(struct program *program)
{
	vec_for_each(body, &program->bodies)
		check_late(program->diag, body->code, false);
	return !program->diag->errors;
}

void check_condition(struct diagnostics *diag, struct node *node)
{
	const char *fault = NULL;

	if (node->kind == NODE_VARIABLE && node->variable->storage != STORAGE_GLOBAL)
		fault = arena_printf(diag->arena, "use '%s', which is not a global", node->text);
	else if (node->kind == NODE_ASSIGN)
		fault = "change a variable";
	else if (node->kind == NODE_CALL || (node->kind == NODE_PRINT && has_effect(node)))
		fault = "call a function";
	else if (node->kind == NODE_CONTEXT)
		fault = "use a $variable";
	else if (node->kind == NODE_EMBEDDED && !embedded_has_tag(node, "pure"))
		fault = "have embedded C that is not tagged /* pure */";
	if (fault)
		diag_error(diag, node->token, "a probe's condition cannot %s", fault);
	node_for_each_slot(slot, node)
		check_condition(diag, *slot);
}
