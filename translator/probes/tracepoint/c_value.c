// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/tracepoint/c_value.h"

struct event_expression *number_expression(struct arena *arena, int64_t number)
{
	return arena_new(arena, struct event_expression, .op = EXPR_NUMBER, .number = number);
}

struct event_expression *text_expression(struct arena *arena, const char *text)
{
	return arena_new(arena, struct event_expression, .op = EXPR_TEXT, .text = text);
}

struct event_expression *expression_of(struct arena *arena, enum expression_op op, size_t count,
				       struct event_expression *const *operands)
{
	struct event_expression *made = arena_new(arena, struct event_expression, .op = op);

	for (size_t i = 0; i < count; i++) {
		if (!operands[i])
			return NULL;
		vec_push(arena, &made->operands, operands[i]);
	}
	if (expression_is_arithmetic(op) && operands[0]->op == EXPR_NUMBER &&
	    operands[1]->op == EXPR_NUMBER)
		return number_expression(
			arena, expression_arithmetic(op, operands[0]->number, operands[1]->number));
	return made;
}

static struct c_value as_int(struct event_expression *node)
{
	return (struct c_value){ .node = node, .size = sizeof(int), .is_signed = true };
}

struct c_value c_int(struct arena *arena, int64_t number)
{
	return as_int(number_expression(arena, number));
}

/* Every number is kept extended to 64 bits, as its own type says. */
static struct c_value wrapped(struct arena *arena, struct event_expression *node, unsigned size,
			      bool is_signed)
{
	if (size < sizeof(int64_t))
		node = expression(arena, is_signed ? EXPR_AS_SIGNED : EXPR_AS_UNSIGNED, node,
				  number_expression(arena, size));
	return (struct c_value){ .node = node, .size = size, .is_signed = is_signed };
}

struct c_value c_convert(struct arena *arena, struct c_value value, unsigned size, bool is_signed)
{
	bool fits =
		value.is_signed == is_signed ? value.size <= size : is_signed && value.size < size;

	if (value.is_bytes)
		return (struct c_value){};
	if (fits)
		return (struct c_value){ .node = value.node, .size = size, .is_signed = is_signed };
	return wrapped(arena, value.node, size, is_signed);
}

static struct c_value promoted(struct c_value value)
{
	return !value.is_bytes && value.size < sizeof(int) ? as_int(value.node) : value;
}

static void balance(struct arena *arena, struct c_value *left, struct c_value *right)
{
	struct c_value a = promoted(*left), b = promoted(*right);
	unsigned size = MAX(a.size, b.size);
	bool is_signed = (a.is_signed || a.size < size) && (b.is_signed || b.size < size);

	*left = c_convert(arena, a, size, is_signed);
	*right = c_convert(arena, b, size, is_signed);
}

static struct c_value negation(struct arena *arena, struct c_value value)
{
	return as_int(expression(arena, EXPR_EQUAL, value.node, number_expression(arena, 0)));
}

struct c_value c_element(struct arena *arena, struct c_value bytes)
{
	struct event_expression *word =
		expression(arena, EXPR_WORD, bytes.node, number_expression(arena, bytes.size));

	return wrapped(arena, bytes.is_bytes ? word : NULL, bytes.size, bytes.is_signed);
}

struct c_value c_unary(struct arena *arena, char op, struct c_value value)
{
	switch (op) {
	case '!':
		return negation(arena, value);
	case '-':
		return c_binary(arena, "-", c_int(arena, 0), value);
	case '~':
		return c_binary(arena, "^", c_int(arena, -1), value);
	case '*':
		return c_element(arena, value);
	case '&':
		if (!value.is_bytes && value.node && value.node->op == EXPR_WORD)
			value.node = value.node->operands.items[0];
		else if (!value.is_bytes)
			value.node = expression(arena, EXPR_BYTES_OF, value.node,
						number_expression(arena, value.size));
		value.is_bytes = true;
		return value;
	default:
		return promoted(value);
	}
}

struct c_value c_choose(struct arena *arena, struct c_value condition, struct c_value then,
			struct c_value otherwise)
{
	struct c_value result;

	if (c_is_constant(condition) && (!then.node || !otherwise.node))
		return condition.node->number ? then : otherwise;
	if (!then.is_bytes && !otherwise.is_bytes && !then.stride && !otherwise.stride)
		balance(arena, &then, &otherwise);
	if (c_is_constant(condition))
		return condition.node->number ? then : otherwise;
	result = then.is_bytes || (then.stride && !otherwise.is_bytes) ? then : otherwise;
	result.node = expression(arena, EXPR_CHOOSE, condition.node, then.node, otherwise.node);
	return result;
}

static struct c_value step_pointer(struct arena *arena, char op, struct c_value pointer,
				   struct c_value count)
{
	struct event_expression *distance =
		expression(arena, EXPR_MULTIPLY, count.is_bytes || count.stride ? NULL : count.node,
			   number_expression(arena, pointer.is_bytes ? pointer.size :
								       (int64_t)pointer.stride));

	if (pointer.is_bytes)
		pointer.node =
			op == '+' ? expression(arena, EXPR_FROM, pointer.node, distance) : NULL;
	else
		pointer.node = expression(arena, op == '+' ? EXPR_ADD : EXPR_SUBTRACT, pointer.node,
					  distance);
	return pointer;
}

static struct c_value compare(struct arena *arena, const char *op, struct c_value left,
			      struct c_value right)
{
	bool is_swapped = streq(op, ">") || streq(op, "<=");
	struct c_value result;

	if (!left.is_bytes && !right.is_bytes)
		balance(arena, &left, &right);
	result = as_int(expression(arena,
				   strchr("=!", *op) ? EXPR_EQUAL :
				   left.is_signed    ? EXPR_LESS :
						       EXPR_LESS_UNSIGNED,
				   (is_swapped ? right : left).node,
				   (is_swapped ? left : right).node));
	return op[1] && *op != '=' ? negation(arena, result) : result;
}

struct c_value c_binary(struct arena *arena, const char *op, struct c_value left,
			struct c_value right)
{
	static const struct {
		const char *op;
		enum expression_op if_signed, if_unsigned;
		bool may_overflow;
	} forms[] = {
		{ "+", EXPR_ADD, EXPR_ADD, .may_overflow = true },
		{ "-", EXPR_SUBTRACT, EXPR_SUBTRACT, .may_overflow = true },
		{ "*", EXPR_MULTIPLY, EXPR_MULTIPLY, .may_overflow = true },
		{ "<<", EXPR_SHIFT_LEFT, EXPR_SHIFT_LEFT, .may_overflow = true },
		{ ">>", EXPR_SHIFT_RIGHT, EXPR_SHIFT_RIGHT_UNSIGNED },
		{ "/", EXPR_DIVIDE, EXPR_DIVIDE_UNSIGNED },
		{ "%", EXPR_REMAINDER, EXPR_REMAINDER_UNSIGNED },
		{ "&", EXPR_AND, EXPR_AND },
		{ "|", EXPR_OR, EXPR_OR },
		{ "^", EXPR_XOR, EXPR_XOR },
	};

	if (streq(op, "&&"))
		return c_choose(arena, left, negation(arena, negation(arena, right)),
				c_int(arena, 0));
	if (streq(op, "||"))
		return c_choose(arena, left, c_int(arena, 1),
				negation(arena, negation(arena, right)));
	if (strchr("+-", *op) && (left.is_bytes || left.stride))
		return step_pointer(arena, *op, left, right);
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if (!streq(op, forms[i].op))
			continue;
		if (op[1])
			left = promoted(left);
		else
			balance(arena, &left, &right);
		left.node = expression(arena,
				       left.is_signed ? forms[i].if_signed : forms[i].if_unsigned,
				       left.node, right.node);
		return forms[i].may_overflow ?
			       wrapped(arena, left.node, left.size, left.is_signed) :
			       left;
	}
	return compare(arena, op, left, right);
}
