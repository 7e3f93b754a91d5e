/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C's operators, on the values in an event's print format. They give expressions of 64-bit numbers. */
#ifndef TW_PROBES_TRACEPOINT_C_VALUE_H
#define TW_PROBES_TRACEPOINT_C_VALUE_H

#include "common/event_expression.h"

/* Whatever is made from a value with no node has none. Constants are folded. */
struct c_value {
	struct event_expression *node;
	unsigned size; /* of the number, or of an element of the bytes */
	bool is_signed;
	bool is_bytes; /* an array or a string */
	uint64_t stride; /* of a pointer: the size of what it points to */
};

#define expression(arena, op, ...)                                                           \
	expression_of(arena, op, ARRAY_SIZE(((struct event_expression *[]){ __VA_ARGS__ })), \
		      (struct event_expression *[]){ __VA_ARGS__ })
struct event_expression *expression_of(struct arena *arena, enum expression_op op, size_t count,
				       struct event_expression *const *operands);
struct event_expression *number_expression(struct arena *arena, int64_t number);
struct event_expression *text_expression(struct arena *arena, const char *text);

static inline struct c_value c_text(struct event_expression *node)
{
	return (struct c_value){ .node = node, .size = 1, .is_bytes = true };
}

static inline bool c_is_constant(struct c_value value)
{
	return value.node && value.node->op == EXPR_NUMBER;
}

struct c_value c_int(struct arena *arena, int64_t number);
struct c_value c_convert(struct arena *arena, struct c_value value, unsigned size, bool is_signed);
struct c_value c_unary(struct arena *arena, char op, struct c_value value);
struct c_value c_binary(struct arena *arena, const char *op, struct c_value left,
			struct c_value right);
struct c_value c_choose(struct arena *arena, struct c_value condition, struct c_value then,
			struct c_value otherwise);

/* What @bytes points to. */
struct c_value c_element(struct arena *arena, struct c_value bytes);

#endif
