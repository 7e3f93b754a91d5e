// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/tree.h"

static const char *const op_texts[OP_END_] = {
	[OP_NONE] = "",
	[OP_OR] = "||",
	[OP_AND] = "&&",
	[OP_BIT_OR] = "|",
	[OP_BIT_XOR] = "^",
	[OP_BIT_AND] = "&",
	[OP_EQUAL] = "==",
	[OP_NOT_EQUAL] = "!=",
	[OP_LESS] = "<",
	[OP_LESS_EQUAL] = "<=",
	[OP_GREATER] = ">",
	[OP_GREATER_EQUAL] = ">=",
	[OP_MATCH] = "=~",
	[OP_NOT_MATCH] = "!~",
	[OP_SHIFT_LEFT] = "<<",
	[OP_SHIFT_RIGHT] = ">>",
	[OP_SHIFT_RIGHT_UNSIGNED] = ">>>",
	[OP_CONCAT] = ".",
	[OP_ADD] = "+",
	[OP_SUBTRACT] = "-",
	[OP_MULTIPLY] = "*",
	[OP_DIVIDE] = "/",
	[OP_REMAINDER] = "%",
	[OP_NOT] = "!",
	[OP_COMPLEMENT] = "~",
	[OP_AGGREGATE] = "<<<",
	[OP_COUNT] = "@count",
	[OP_SUM] = "@sum",
	[OP_MIN] = "@min",
	[OP_MAX] = "@max",
	[OP_AVG] = "@avg",
	[OP_VARIANCE] = "@variance",
	[OP_PERCENTILE] = "@percentile",
	[OP_HIST_LOG] = "@hist_log",
	[OP_HIST_LOG_LINEAR] = "@hist_log_linear",
	[OP_HIST_LINEAR] = "@hist_linear",
};

const char *op_text(enum op op)
{
	return op_texts[op];
}

const char *type_name(enum type type)
{
	static const char *const names[] = { "unknown", "long", "string", "stats", "unknown" };

	return names[type];
}

struct node **node_next_slot(struct node *node, struct node **previous)
{
	struct node **slot = previous ? previous + 1 : node->child;

	if ((uintptr_t)(previous ?: slot) - (uintptr_t)node->child < sizeof(node->child)) {
		for (; slot < node->child + NODE_CHILDREN; slot++)
			if (*slot)
				return slot;
		return node->list.count ? node->list.items : NULL;
	}
	return slot < node->list.items + node->list.count ? slot : NULL;
}

struct node *node_number(struct arena *arena, const struct token *at, int64_t number)
{
	return node_new(arena, NODE_NUMBER, at, .type = TYPE_LONG, .number = number);
}

struct node *node_string(struct arena *arena, const struct token *at, const char *text)
{
	return node_new(arena, NODE_STRING, at, .type = TYPE_STRING, .text = text);
}

struct node *node_binary(struct arena *arena, enum op op, struct node *left, struct node *right)
{
	return node_new(arena, NODE_BINARY, left->token, .op = op, .left = left, .right = right);
}

struct node_list node_list_of(struct arena *arena, struct node *const *items)
{
	struct node_list list = {};

	for (; *items; items++)
		vec_push(arena, &list, *items);
	return list;
}

struct node *node_clone(struct arena *arena, const struct node *node)
{
	struct node *copy;

	if (!node)
		return NULL;
	copy = arena_copy(arena, node, sizeof(*node));
	copy->list.room = node->list.count;
	copy->list.items = node->list.count ? arena_copy(arena, node->list.items,
							 node->list.count * sizeof(struct node *)) :
					      NULL;
	node_for_each_slot(slot, copy)
		*slot = node_clone(arena, *slot);
	return copy;
}

struct node *node_base(struct node *node)
{
	while (node->kind == NODE_INDEX || node->kind == NODE_HISTOGRAM)
		node = node->left;
	return node->kind == NODE_VARIABLE ? node : NULL;
}
