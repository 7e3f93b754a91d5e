// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/location_machine.h"

#include <dwarf.h>

#include "lower/place.h"

struct node *machine_number(const struct machine *machine, uint64_t value)
{
	return node_number(machine->arena, machine->locator->at, (int64_t)value);
}

struct node *machine_fail(const struct machine *machine, const char *problem)
{
	machine->budget->problem = machine->budget->problem ?: problem;
	return machine_number(machine, 0);
}

static bool spend_nodes(struct budget *budget, struct node *node)
{
	node_for_each_slot(slot, node)
		if (budget->nodes < 0 || !spend_nodes(budget, *slot))
			return false;
	return --budget->nodes >= 0;
}

struct node *machine_copy_node(const struct machine *machine, struct node *node)
{
	return spend_nodes(machine->budget, node) ? node_clone(machine->arena, node) :
						    machine_fail(machine, TOO_COMPLEX);
}

struct operand machine_copy(struct machine *machine, struct operand operand)
{
	operand.node = machine_copy_node(machine, operand.node);
	return operand;
}

void machine_push_as(struct machine *machine, struct node *node, struct operand like)
{
	like.node = extract_bits(machine->arena, node, 0, 8UL * like.size,
				 like.encoding == DWARF_SIGNED);
	if (machine->depth == STACK_MAX)
		machine_fail(machine, TOO_COMPLEX);
	else
		machine->stack[machine->depth++] = like;
}

void machine_push(struct machine *machine, struct node *node)
{
	machine_push_as(machine, node ?: machine_fail(machine, "its address cannot be worked out"),
			(struct operand){ .node = NULL,
					  .size = machine->word_size,
					  .encoding = DWARF_SIGNED });
}

struct operand machine_pop(struct machine *machine)
{
	if (machine->depth)
		return machine->stack[--machine->depth];
	return (struct operand){ machine_fail(machine, "its location is malformed"), 8 };
}

struct node *machine_as_unsigned(const struct machine *machine, struct operand operand)
{
	return extract_bits(machine->arena, operand.node, 0, 8UL * operand.size, false);
}

struct node *machine_call(const struct machine *machine, const char *name, unsigned flags,
			  struct node_list arguments)
{
	struct node *call = intrinsic(machine->arena, machine->locator->at, name, flags, arguments);

	call->header = "lib/location.h";
	return call;
}

void machine_lift(struct machine *machine, uint64_t position, bool keep)
{
	struct operand *slot, operand;

	if (position >= machine->depth || (keep && machine->depth == STACK_MAX)) {
		machine_fail(machine, TOO_COMPLEX);
		return;
	}
	slot = &machine->stack[machine->depth - 1 - position];
	operand = keep ? machine_copy(machine, *slot) : *slot;
	if (!keep)
		memmove(slot, slot + 1, position * sizeof(*slot));
	machine->depth += keep;
	machine->stack[machine->depth - 1] = operand;
}

static enum op binary_op(unsigned atom)
{
	static const enum op ops[] = {
		[DW_OP_and] = OP_BIT_AND,
		[DW_OP_div] = OP_DIVIDE,
		[DW_OP_minus] = OP_SUBTRACT,
		[DW_OP_mod] = OP_REMAINDER,
		[DW_OP_mul] = OP_MULTIPLY,
		[DW_OP_or] = OP_BIT_OR,
		[DW_OP_plus] = OP_ADD,
		[DW_OP_shl] = OP_SHIFT_LEFT,
		[DW_OP_shr] = OP_SHIFT_RIGHT_UNSIGNED,
		[DW_OP_shra] = OP_SHIFT_RIGHT,
		[DW_OP_xor] = OP_BIT_XOR,
		[DW_OP_eq] = OP_EQUAL,
		[DW_OP_ge] = OP_GREATER_EQUAL,
		[DW_OP_gt] = OP_GREATER,
		[DW_OP_le] = OP_LESS_EQUAL,
		[DW_OP_lt] = OP_LESS,
		[DW_OP_ne] = OP_NOT_EQUAL,
	};

	return atom < ARRAY_SIZE(ops) ? ops[atom] : OP_NONE;
}

static void apply_to_floats(struct machine *machine, const struct dwarf_operation *operation,
			    struct operand left, struct operand right)
{
	static const char *const functions[] = {
		[DW_OP_plus] = "tw_float_add",
		[DW_OP_minus] = "tw_float_subtract",
		[DW_OP_mul] = "tw_float_multiply",
		[DW_OP_div] = "tw_float_divide",
	};
	/* A bit for each outcome that makes it true: less, equal, greater, unordered. */
	static const unsigned char outcomes[] = {
		[DW_OP_lt] = 1, [DW_OP_le] = 3, [DW_OP_eq] = 2,
		[DW_OP_ge] = 6, [DW_OP_gt] = 4, [DW_OP_ne] = 13,
	};
	struct node_list arguments =
		nodes(machine->arena, left.node, right.node, machine_number(machine, left.size));
	unsigned atom = operation->atom;

	if (atom < ARRAY_SIZE(functions) && functions[atom]) {
		machine_push_as(machine, machine_call(machine, functions[atom], 0, arguments),
				left);
	} else if (atom < ARRAY_SIZE(outcomes) && outcomes[atom]) {
		vec_push(machine->arena, &arguments, machine_number(machine, outcomes[atom]));
		machine_push(machine, machine_call(machine, "tw_float_compare", 0, arguments));
	} else {
		machine_fail(machine, "its location is malformed");
	}
}

static void apply_to_integers(struct machine *machine, enum op op, struct operand left,
			      struct operand right)
{
	struct arena *arena = machine->arena;

	if ((op == OP_DIVIDE && left.encoding != DWARF_SIGNED) ||
	    (op == OP_REMAINDER && (left.encoding != DWARF_SIGNED || !left.is_typed))) {
		machine_push_as(machine,
				intrinsic(arena, machine->locator->at, "tw_divide_unsigned",
					  INTRINSIC_MAY_FAIL,
					  nodes(arena, machine_as_unsigned(machine, left),
						machine_as_unsigned(machine, right),
						machine_number(machine, op == OP_REMAINDER))),
				left);
		return;
	}
	if (op == OP_SHIFT_RIGHT_UNSIGNED || op == OP_SHIFT_RIGHT)
		left.node =
			extract_bits(arena, left.node, 0, 8UL * left.size, op == OP_SHIFT_RIGHT);
	if (!op_is_comparison(op)) {
		machine_push_as(machine, node_binary(arena, op, left.node, right.node), left);
		return;
	}
	/* With their top bits flipped, unsigned numbers compare as signed ones. */
	if (left.encoding != DWARF_SIGNED) {
		left.node = node_binary(arena, OP_BIT_XOR, left.node,
					machine_number(machine, 1ULL << 63));
		right.node = node_binary(arena, OP_BIT_XOR, right.node,
					 machine_number(machine, 1ULL << 63));
	}
	machine_push(machine, node_binary(arena, op, left.node, right.node));
}

bool machine_apply_binary(struct machine *machine, const struct dwarf_operation *operation)
{
	enum op op = binary_op(operation->atom);
	struct operand left, right;

	if (op == OP_NONE)
		return false;
	right = machine_pop(machine);
	left = machine_pop(machine);
	if (left.encoding == DWARF_FLOAT)
		apply_to_floats(machine, operation, left, right);
	else
		apply_to_integers(machine, op, left, right);
	return true;
}

struct node *machine_choose(const struct machine *machine, struct node *condition,
			    struct node *then, struct node *otherwise)
{
	return node_new(machine->arena, NODE_TERNARY, machine->locator->at, .condition = condition,
			.then = then, .otherwise = otherwise);
}

void machine_apply_unary(struct machine *machine, const struct dwarf_operation *operation)
{
	struct operand operand = machine_pop(machine);
	struct arena *arena = machine->arena;
	struct node *node = operand.node;

	if (operand.encoding == DWARF_FLOAT) {
		uint64_t sign = 1ULL << (8 * operand.size - 1);

		machine_push_as(
			machine,
			operation->atom == DW_OP_abs ?
				node_binary(arena, OP_BIT_AND, node,
					    machine_number(machine, ~sign)) :
				node_binary(arena, OP_BIT_XOR, node, machine_number(machine, sign)),
			operand);
		return;
	}
	if (operation->atom == DW_OP_plus_uconst)
		node = add_offset(arena, node, (int64_t)operation->first);
	else if (operation->atom == DW_OP_not)
		node = node_binary(arena, OP_BIT_XOR, node, machine_number(machine, -1));
	else
		node = node_binary(arena, OP_SUBTRACT, machine_number(machine, 0), node);
	if (operation->atom == DW_OP_abs)
		node = machine_choose(machine,
				      node_binary(arena, OP_LESS,
						  machine_copy(machine, operand).node,
						  machine_number(machine, 0)),
				      node, machine_copy(machine, operand).node);
	machine_push_as(machine, node, operand);
}

struct operand machine_operand_type(const struct machine *machine,
				    const struct dwarf_operation *operation)
{
	return operation->first ? (struct operand){ .node = NULL,
						    .size = operation->first,
						    .encoding = operation->second,
						    .is_typed = true } :
				  (struct operand){ .node = NULL,
						    .size = machine->word_size,
						    .encoding = DWARF_SIGNED };
}

void machine_apply_conversion(struct machine *machine, const struct dwarf_operation *operation)
{
	struct operand from = machine_pop(machine), to = machine_operand_type(machine, operation);
	struct node *node = from.is_typed || to.encoding == DWARF_FLOAT ?
				    from.node :
				    machine_as_unsigned(machine, from);

	if (from.encoding == DWARF_FLOAT)
		node = machine_call(
			machine,
			to.encoding == DWARF_FLOAT ? "tw_float_resize" : "tw_float_to_integer", 0,
			nodes(machine->arena, node, machine_number(machine, from.size),
			      machine_number(machine, to.size)));
	else if (to.encoding == DWARF_FLOAT)
		node = machine_call(machine, "tw_float_from_integer", 0,
				    nodes(machine->arena, node,
					  machine_number(machine, from.encoding == DWARF_SIGNED),
					  machine_number(machine, to.size)));
	machine_push_as(machine, node, to);
}
