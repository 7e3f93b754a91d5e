/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a kernel event's text follows from its fields. stap translates the kernel's print format into
 * these, and modules and recordings store them as doc/recording.md describes.
 */
#ifndef TW_COMMON_EVENT_EXPRESSION_H
#define TW_COMMON_EVENT_EXPRESSION_H

#include "common/strbuf.h"
#include "common/vec.h"

#define EXPRESSION_DEPTH_MAX 256

enum expression_op {
	EXPR_NUMBER,
	EXPR_TEXT,
	EXPR_FIELD, /* its position is the number */
	EXPR_TABLE, /* a number and a text in turn */

	/* Of two 64-bit numbers. */
	EXPR_AS_UNSIGNED, /* the second is a size in bytes */
	EXPR_AS_SIGNED,
	EXPR_ADD,
	EXPR_SUBTRACT,
	EXPR_MULTIPLY,
	EXPR_DIVIDE,
	EXPR_DIVIDE_UNSIGNED,
	EXPR_REMAINDER,
	EXPR_REMAINDER_UNSIGNED,
	EXPR_SHIFT_LEFT,
	EXPR_SHIFT_RIGHT,
	EXPR_SHIFT_RIGHT_UNSIGNED,
	EXPR_AND,
	EXPR_OR,
	EXPR_XOR,
	EXPR_EQUAL,
	EXPR_LESS,
	EXPR_LESS_UNSIGNED,

	EXPR_CHOOSE, /* condition, then, otherwise */
	EXPR_JOIN, /* text, text */
	EXPR_NAME, /* number, table */
	EXPR_FLAGS, /* number, table, delimiter */
	EXPR_ARRAY, /* the bytes that an array's recorded text stands for: text, element's size */
	EXPR_BYTES_OF, /* number, size */
	EXPR_FROM, /* bytes, offset */
	EXPR_FIRST, /* bytes, count */
	EXPR_WORD, /* bytes, size */
	EXPR_LENGTH, /* bytes */
	EXPR_NOTATION, /* bytes, or a number; what follows %p in the kernel, or one of those below */
	EXPR_OPS
};

/* Notations that the kernel has functions for. A digit, the element's size, follows the first. */
#define NOTATION_ARRAY "array"
#define NOTATION_HEX "hex"
#define NOTATION_HEX_RUN "hexrun"

struct expression_list VEC_OF(struct event_expression *);

struct event_expression {
	enum expression_op op;
	int64_t number;
	const char *text;
	struct expression_list operands;
};

static inline bool expression_is_arithmetic(enum expression_op op)
{
	return op >= EXPR_AS_UNSIGNED && op <= EXPR_LESS_UNSIGNED;
}

/* Division by 0 gives 0. */
int64_t expression_arithmetic(enum expression_op op, int64_t left, int64_t right);

void expression_write(struct strbuf *out, const struct event_expression *expression);

/* NULL if @text is not one, or names a field past @field_count. */
struct event_expression *expression_read(struct arena *arena, const char *text,
					 unsigned field_count);

#endif
