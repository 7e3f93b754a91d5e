// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/location.h"

#include <dwarf.h>
#include <elf.h>

#include "probes/place.h"
#include "probes/registers.h"

#define STACK_MAX 16
#define STEPS_MAX 400
#define COPIED_NODES_MAX 4000
#define GONE "it is optimised out"
#define TOO_COMPLEX "its location is too complex to follow"

/* A number on DWARF's stack, always held as its type would be widened to a long. */
struct operand {
	struct node *node;
	unsigned size;
	bool is_signed, is_typed;
};

struct machine {
	const struct locator *locator;
	struct arena *arena;
	unsigned word_size;
	struct budget {
		int steps, nodes;
		const char *problem;
	} * budget; /* shared with the machines that follow its branches */
	bool reads_entry; /* inside an entry value */
	struct operand stack[STACK_MAX];
	unsigned depth;
};

/* What a piece of an expression gives. No node: the piece is gone. */
struct outcome {
	struct node *node;
	bool is_value;
	const struct dwarf_operation *literal;
};

static struct outcome run(struct machine machine, const struct dwarf_expression *expression,
			  unsigned from, unsigned to);

static struct node *number(const struct machine *machine, uint64_t value)
{
	return node_number(machine->arena, machine->locator->at, (int64_t)value);
}

/* Work goes on with a stand-in, and the outcome is thrown away. */
static struct node *fail(const struct machine *machine, const char *problem)
{
	machine->budget->problem = machine->budget->problem ?: problem;
	return number(machine, 0);
}

static bool spend_nodes(struct budget *budget, struct node *node)
{
	node_for_each_slot(slot, node)
		if (budget->nodes < 0 || !spend_nodes(budget, *slot))
			return false;
	return --budget->nodes >= 0;
}

/* Every copy is paid for, since a copy of a copy doubles a tree. */
static struct node *copy_node(const struct machine *machine, struct node *node)
{
	return spend_nodes(machine->budget, node) ? node_clone(machine->arena, node) :
						    fail(machine, TOO_COMPLEX);
}

static struct operand copy(struct machine *machine, struct operand operand)
{
	operand.node = copy_node(machine, operand.node);
	return operand;
}

static void push_as(struct machine *machine, struct node *node, struct operand like)
{
	like.node = extract_bits(machine->arena, node, 0, 8UL * like.size, like.is_signed);
	if (machine->depth == STACK_MAX)
		fail(machine, TOO_COMPLEX);
	else
		machine->stack[machine->depth++] = like;
}

static void push(struct machine *machine, struct node *node)
{
	push_as(machine, node ?: fail(machine, "its address cannot be worked out"),
		(struct operand){ NULL, machine->word_size, true });
}

static struct operand pop(struct machine *machine)
{
	if (machine->depth)
		return machine->stack[--machine->depth];
	return (struct operand){ fail(machine, "its location is malformed"), 8 };
}

static struct node *as_unsigned(const struct machine *machine, struct operand operand)
{
	return extract_bits(machine->arena, operand.node, 0, 8UL * operand.size, false);
}

static struct node *read_register(const struct machine *machine, uint64_t which)
{
	const struct locator *locator = machine->locator;
	int offset = dwarf_register_offset(dwarf_machine(locator->file->dwarf), which);

	if (offset < 0)
		return fail(machine, "it is in a floating-point or vector register");
	if (!machine->reads_entry || locator->at_entry) {
		struct node *node = event_register(locator->context, locator->at, offset);

		node->flags &= machine->reads_entry ? ~INTRINSIC_WRITABLE : ~0U;
		return node;
	}
	return (locator->file->entry_register ? locator->file->entry_register(locator->context, locator->site, locator->at, offset) : NULL) ?:
		       fail(machine, "only its value at the function's entry is known");
}

static struct node *read_memory(const struct machine *machine, struct node *address, uint64_t size)
{
	struct ctype word = { CTYPE_INTEGER, "unsigned", size };

	if (machine->reads_entry && !machine->locator->at_entry)
		return fail(machine, "only its value at the function's entry is known");
	if (!size || size > 8)
		return fail(machine, TOO_COMPLEX);
	if (size & (size - 1))
		return node_binary(
			machine->arena, OP_BIT_OR,
			read_memory(machine, copy_node(machine, address), 1),
			node_binary(machine->arena, OP_SHIFT_LEFT,
				    read_memory(machine, add_offset(machine->arena, address, 1),
						size - 1),
				    number(machine, 8)));
	return place_read(
		machine->locator->context, machine->locator->at,
		&(struct place){ PLACE_MEMORY, &word, address,
				 .in_user_space = machine->locator->file->in_user_space });
}

/* The number that an inner expression leaves, or that is in the register which it names. */
static struct node *run_inner(const struct machine *machine,
			      const struct dwarf_operation *operation)
{
	struct machine inner = *machine;

	inner.depth = 0;
	inner.reads_entry |= operation->atom == DW_OP_entry_value;
	return run(inner, &operation->inner, 0, operation->inner.count).node ?:
		       fail(machine, operation->atom == DW_OP_fbreg ?
					     "the debuginfo does not say where the frame is" :
					     GONE);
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

static void apply_binary(struct machine *machine, enum op op)
{
	struct operand right = pop(machine), left = pop(machine);
	struct arena *arena = machine->arena;

	if ((op == OP_DIVIDE && !left.is_signed) ||
	    (op == OP_REMAINDER && (!left.is_signed || !left.is_typed))) {
		push_as(machine,
			intrinsic(arena, machine->locator->at, "tw_divide_unsigned",
				  INTRINSIC_MAY_FAIL,
				  nodes(arena, as_unsigned(machine, left),
					as_unsigned(machine, right),
					number(machine, op == OP_REMAINDER))),
			left);
		return;
	}
	if (op == OP_SHIFT_RIGHT_UNSIGNED || op == OP_SHIFT_RIGHT)
		left.node =
			extract_bits(arena, left.node, 0, 8UL * left.size, op == OP_SHIFT_RIGHT);
	if (!op_is_comparison(op)) {
		push_as(machine, node_binary(arena, op, left.node, right.node), left);
		return;
	}
	/* With their top bits flipped, unsigned numbers compare as signed ones. */
	if (!left.is_signed) {
		left.node = node_binary(arena, OP_BIT_XOR, left.node, number(machine, 1ULL << 63));
		right.node =
			node_binary(arena, OP_BIT_XOR, right.node, number(machine, 1ULL << 63));
	}
	push(machine, node_binary(arena, op, left.node, right.node));
}

static struct node *choose(const struct machine *machine, struct node *condition, struct node *then,
			   struct node *otherwise)
{
	return node_new(machine->arena, NODE_TERNARY, machine->locator->at, .condition = condition,
			.then = then, .otherwise = otherwise);
}

static void apply_unary(struct machine *machine, const struct dwarf_operation *operation)
{
	struct operand operand = pop(machine);
	struct arena *arena = machine->arena;
	struct node *node = operand.node;

	if (operation->atom == DW_OP_plus_uconst)
		node = add_offset(arena, node, (int64_t)operation->first);
	else if (operation->atom == DW_OP_not)
		node = node_binary(arena, OP_BIT_XOR, node, number(machine, -1));
	else
		node = node_binary(arena, OP_SUBTRACT, number(machine, 0), node);
	if (operation->atom == DW_OP_abs)
		node = choose(machine,
			      node_binary(arena, OP_LESS, copy(machine, operand).node,
					  number(machine, 0)),
			      node, copy(machine, operand).node);
	push_as(machine, node, operand);
}

/* Copies or moves the operand at @position from the top, to the top. */
static void lift(struct machine *machine, uint64_t position, bool keep)
{
	struct operand *slot, operand;

	if (position >= machine->depth || (keep && machine->depth == STACK_MAX)) {
		fail(machine, TOO_COMPLEX);
		return;
	}
	slot = &machine->stack[machine->depth - 1 - position];
	operand = keep ? copy(machine, *slot) : *slot;
	if (!keep)
		memmove(slot, slot + 1, position * sizeof(*slot));
	machine->depth += keep;
	machine->stack[machine->depth - 1] = operand;
}

static struct node *thread_address(struct machine *machine)
{
	const struct locator *locator = machine->locator;
	struct node *offset = pop(machine).node;

	if (offset->kind == NODE_INTRINSIC && streq(offset->text, "tw_extract"))
		offset = offset->list.items[0];
	if (!locator->file->thread_address || offset->kind != NODE_NUMBER)
		return fail(machine, "it is thread-local, and this thread's copy cannot be found");
	return locator->file->thread_address(locator->context, locator->file, locator->site,
					     locator->at, offset->number);
}

static void step(struct machine *machine, const struct dwarf_operation *operation)
{
	const struct locator *locator = machine->locator;
	struct operand operand;

	switch (operation->atom) {
	case DW_OP_nop:
		break;
	case DW_OP_consts:
		push(machine, number(machine, operation->first));
		break;
	case DW_OP_addr:
		push(machine, locator->file->address(locator->context, locator->file, locator->site,
						     locator->at, operation->first));
		break;
	case DW_OP_form_tls_address:
		push(machine, thread_address(machine));
		break;
	case DW_OP_bregx:
		push(machine, add_offset(machine->arena, read_register(machine, operation->first),
					 (int64_t)operation->second));
		break;
	case DW_OP_fbreg:
	case DW_OP_entry_value:
		push(machine, add_offset(machine->arena, run_inner(machine, operation),
					 (int64_t)operation->first));
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		push(machine, read_memory(machine, as_unsigned(machine, pop(machine)),
					  operation->atom == DW_OP_deref ? machine->word_size :
									   operation->first));
		break;
	case DW_OP_convert:
		vec_for_each(untyped, &operation->inner)
			step(machine, &untyped);
		operand = pop(machine);
		push_as(machine, operand.is_typed ? operand.node : as_unsigned(machine, operand),
			operation->first ? (struct operand){ NULL, operation->first,
							     operation->second, true } :
					   (struct operand){ NULL, machine->word_size, true });
		break;
	case DW_OP_drop:
		pop(machine);
		break;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		lift(machine,
		     operation->atom == DW_OP_pick ? operation->first :
						     operation->atom == DW_OP_over,
		     true);
		break;
	case DW_OP_swap:
		lift(machine, 1, false);
		break;
	case DW_OP_rot:
		lift(machine, 2, false);
		lift(machine, 2, false);
		break;
	case DW_OP_plus_uconst:
	case DW_OP_not:
	case DW_OP_neg:
	case DW_OP_abs:
		apply_unary(machine, operation);
		break;
	default:
		if (binary_op(operation->atom))
			apply_binary(machine, binary_op(operation->atom));
		else
			fail(machine, GONE);
	}
}

static struct outcome branch(struct machine *machine, const struct dwarf_expression *expression,
			     unsigned at, unsigned to)
{
	struct node *condition = pop(machine).node;
	struct machine other = *machine;
	struct outcome taken, passed;

	for (unsigned i = 0; i < other.depth; i++)
		other.stack[i] = copy(machine, other.stack[i]);
	taken = run(other, expression, expression->items[at].first, to);
	passed = run(*machine, expression, at + 1, to);
	if (!taken.node || !passed.node || taken.is_value != passed.is_value)
		return (struct outcome){ fail(machine, TOO_COMPLEX) };
	return (struct outcome){ choose(machine, condition, taken.node, passed.node),
				 taken.is_value };
}

static struct outcome run(struct machine machine, const struct dwarf_expression *expression,
			  unsigned from, unsigned to)
{
	for (unsigned at = from; at < to && !machine.budget->problem; at++) {
		const struct dwarf_operation *operation = &expression->items[at];

		if (--machine.budget->steps < 0)
			return (struct outcome){ fail(&machine, TOO_COMPLEX) };
		if (operation->atom == DW_OP_regx)
			return (struct outcome){ read_register(&machine, operation->first), true };
		if (operation->atom == DW_OP_implicit_value)
			return (struct outcome){ .literal = operation };
		/* The sum keeps a value that was read from memory from being written there. */
		if (operation->atom == DW_OP_stack_value)
			return (struct outcome){ add_offset(machine.arena, pop(&machine).node, 0),
						 true };
		if (operation->atom == DW_OP_bra)
			return branch(&machine, expression, at, to);
		if (operation->atom == DW_OP_skip)
			at = operation->first - 1;
		else
			step(&machine, operation);
	}
	return (struct outcome){ machine.depth ? as_unsigned(&machine, pop(&machine)) : NULL };
}

/* @skipped: the bits of the outcome that come before the piece. */
static void add_pieces(struct machine *machine, struct outcome outcome, uint64_t bits,
		       uint64_t skipped, struct node *pieces)
{
	struct arena *arena = machine->arena;

	for (uint64_t done = 0; done < bits && pieces->list.count < STEPS_MAX; done += 64) {
		uint64_t size = MIN(bits - done, 64), word = 0;
		struct node *node = NULL;

		if (outcome.literal && done / 8 < outcome.literal->first) {
			memcpy(&word, outcome.literal->bytes + done / 8,
			       MIN(outcome.literal->first - done / 8, 8));
			node = number(machine, word);
		} else if (outcome.node && outcome.is_value) {
			node = done ? NULL : outcome.node;
		} else if (outcome.node) {
			node = read_memory(machine,
					   add_offset(arena, copy_node(machine, outcome.node),
						      (int64_t)done / 8),
					   MIN((size + skipped + 7) / 8, 8));
		}
		/* A piece that cannot be read is gone, and the others may still be of use. */
		if (machine->budget->problem)
			node = NULL;
		machine->budget->problem = NULL;
		if (node && skipped)
			node = skipped + size > 64 ?
				       NULL :
				       extract_bits(arena, node, skipped, size, false);
		vec_push(arena, &pieces->list,
			 node_new(arena, NODE_EVALUATE, machine->locator->at, .operand = node,
				  .number = (int64_t)size));
	}
}

const char *locate_expression(const struct locator *locator,
			      const struct dwarf_expression *expression, struct ctype *type,
			      struct place *place)
{
	struct budget budget = { STEPS_MAX, COPIED_NODES_MAX };
	struct machine machine = { locator, locator->context->arena,
				   dwarf_machine(locator->file->dwarf) == EM_386 ? 4 : 8, &budget };
	struct node *pieces = node_new(machine.arena, NODE_BLOCK, locator->at);
	unsigned start = 0, present = 0;
	struct outcome outcome;

	vec_for_each(operation, expression) {
		bool in_bits = operation.atom == DW_OP_bit_piece;

		if (operation.atom != DW_OP_piece && !in_bits)
			continue;
		outcome = run(machine, expression, start, operation_at);
		outcome = budget.problem ? (struct outcome){} : outcome;
		budget.problem = NULL;
		add_pieces(&machine, outcome, operation.first * (in_bits ? 1 : 8),
			   in_bits ? operation.second : 0, pieces);
		start = operation_at + 1;
	}
	if (!start) {
		outcome = run(machine, expression, 0, expression->count);
		if (budget.problem || (outcome.node && !outcome.is_value)) {
			*place = (struct place){ PLACE_MEMORY, type, outcome.node,
						 .in_user_space = locator->file->in_user_space };
			return budget.problem;
		}
		if (outcome.node && type->size <= 8) {
			*place = place_of_raw_value(machine.arena, type, outcome.node);
			return NULL;
		}
		add_pieces(&machine, outcome, 8 * type->size, 0, pieces);
	}
	vec_for_each(piece, &pieces->list)
		present += piece->operand != NULL;
	*place = (struct place){ PLACE_VALUE, type, pieces };
	return present ? NULL : GONE;
}
