// SPDX-License-Identifier: GPL-2.0-or-later
#include "lower/location.h"

#include <dwarf.h>
#include <elf.h>

#include "lower/location_machine.h"
#include "lower/place.h"
#include "lower/registers.h"

#define ONLY_AT_ENTRY "only its value at the function's entry is known"
#define STEPS_MAX 5000
#define PIECES_MAX 400
#define COPIED_NODES_MAX 8000
#define TURNS_MAX 65 /* compilers loop to count the bits of a word */

/* What a piece of an expression gives. No node: the piece is gone. */
struct outcome {
	struct node *node;
	bool is_value;
	const struct dwarf_operation *implicit; /* a value, or a pointer */
	bool gives_up; /* the node raises an error */
};

static struct outcome run(struct machine machine, const struct dwarf_expression *expression,
			  unsigned from, unsigned to);

static struct node *read_register(const struct machine *machine, uint64_t which)
{
	const struct locator *locator = machine->locator;
	const struct instruction_set *set = locator->file->instructions;
	uint64_t float_index = which - set->first_float_register;
	int offset = register_offset(set, which);
	struct node *node = NULL;

	if (machine->reads_entry && !locator->at_entry) {
		if (offset >= 0 && locator->file->entry_register)
			node = locator->file->entry_register(locator->context, locator->site,
							     locator->at, offset);
		return node ?: machine_fail(machine, ONLY_AT_ENTRY);
	}
	if (offset >= 0)
		node = event_register(locator->context, locator->at, offset);
	else if (locator->file->in_user_space && float_index < set->float_register_count)
		node = event_float_register(locator->context, locator->at, float_index);
	if (node && machine->reads_entry)
		node->flags &= ~INTRINSIC_WRITABLE;
	return node  ?:
		       machine_fail(
			       machine,
			       "it is in a floating-point or vector register that cannot be read");
}

static struct node *read_memory(const struct machine *machine, struct node *address, uint64_t size)
{
	struct ctype word = { .kind = CTYPE_INTEGER, .name = "unsigned", .size = size };

	if (machine->reads_entry && !machine->locator->at_entry)
		return machine_fail(machine, ONLY_AT_ENTRY);
	if (!size || size > 8)
		return machine_fail(machine, TOO_COMPLEX);
	if (size & (size - 1))
		return node_binary(
			machine->arena, OP_BIT_OR,
			read_memory(machine, machine_copy_node(machine, address), 1),
			node_binary(machine->arena, OP_SHIFT_LEFT,
				    read_memory(machine, add_offset(machine->arena, address, 1),
						size - 1),
				    machine_number(machine, 8)));
	return place_read(
		machine->locator->context, machine->locator->at,
		&(struct place){ .kind = PLACE_MEMORY,
				 .type = &word,
				 .node = address,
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
									       machine_fail(machine,
				    operation->atom == DW_OP_fbreg ?
												    "the debuginfo does not say where the frame is" :
												    GONE);
}

static struct node *thread_address(struct machine *machine)
{
	const struct locator *locator = machine->locator;
	struct node *offset = machine_pop(machine).node;

	if (offset->kind == NODE_INTRINSIC && streq(offset->text, "tw_extract"))
		offset = offset->list.items[0];
	if (!locator->file->thread_address || offset->kind != NODE_NUMBER)
		return machine_fail(machine,
				    "it is thread-local, and this thread's copy cannot be found");
	return locator->file->thread_address(locator->context, locator->file, locator->site,
					     locator->at, offset->number);
}

static void step(struct machine *machine, const struct dwarf_operation *operation)
{
	const struct locator *locator = machine->locator;

	switch (operation->atom) {
	case DW_OP_nop:
		break;
	case DW_OP_consts:
		machine_push(machine, machine_number(machine, operation->first));
		break;
	case DW_OP_addr:
		machine_push(machine,
			     locator->file->address(locator->context, locator->file, locator->site,
						    locator->at, operation->first));
		break;
	case DW_OP_form_tls_address:
		machine_push(machine, thread_address(machine));
		break;
	case DW_OP_bregx:
		machine_push(machine,
			     add_offset(machine->arena, read_register(machine, operation->first),
					(int64_t)operation->second));
		break;
	case DW_OP_fbreg:
	case DW_OP_entry_value:
		machine_push(machine, add_offset(machine->arena, run_inner(machine, operation),
						 (int64_t)operation->first));
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		machine_push(machine,
			     read_memory(machine,
					 machine_as_unsigned(machine, machine_pop(machine)),
					 operation->atom == DW_OP_deref ? machine->word_size :
									  operation->first));
		break;
	case DW_OP_convert:
		machine_apply_conversion(machine, operation);
		break;
	case DW_OP_reinterpret:
		vec_for_each(untyped, &operation->inner)
			step(machine, &untyped);
		machine_push_as(machine, machine_as_unsigned(machine, machine_pop(machine)),
				machine_operand_type(machine, operation));
		break;
	case DW_OP_drop:
		machine_pop(machine);
		break;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		machine_lift(machine,
			     operation->atom == DW_OP_pick ? operation->first :
							     operation->atom == DW_OP_over,
			     true);
		break;
	case DW_OP_swap:
		machine_lift(machine, 1, false);
		break;
	case DW_OP_rot:
		machine_lift(machine, 2, false);
		machine_lift(machine, 2, false);
		break;
	case DW_OP_plus_uconst:
	case DW_OP_not:
	case DW_OP_neg:
	case DW_OP_abs:
		machine_apply_unary(machine, operation);
		break;
	default:
		if (!machine_apply_binary(machine, operation))
			machine_fail(machine, GONE);
	}
}

/* Goes on at the target of the branch at @at. A loop is unrolled, as far as compilers' loops go. */
static struct outcome jump(struct machine machine, const struct dwarf_expression *expression,
			   unsigned at, unsigned to)
{
	uint64_t target = expression->items[at].first;

	if (target <= at && ++machine.turns > TURNS_MAX)
		return (struct outcome){ machine_call(&machine, "tw_location_give_up",
						      INTRINSIC_MAY_FAIL, (struct node_list){}),
					 .gives_up = true };
	return run(machine, expression, target, to);
}

/* Both ways need the stack, so its operands are first saved in locals. */
static struct outcome branch(struct machine *machine, const struct dwarf_expression *expression,
			     unsigned at, unsigned to)
{
	struct node *condition = machine_pop(machine).node, *saves[STACK_MAX], *result;
	unsigned depth = machine->depth;
	struct outcome taken, passed;
	struct machine other;

	for (unsigned i = 0; i < depth; i++)
		saves[i] = evaluate_once(machine->arena, &machine->stack[i].node);
	other = *machine;
	for (unsigned i = 0; i < depth; i++)
		other.stack[i] = machine_copy(machine, other.stack[i]);
	taken = jump(other, expression, at, to);
	passed = run(*machine, expression, at + 1, to);
	if (!taken.node || !passed.node ||
	    (taken.is_value != passed.is_value && !taken.gives_up && !passed.gives_up))
		return (struct outcome){ machine_fail(machine, TOO_COMPLEX) };
	result = machine_choose(machine, condition, taken.node, passed.node);
	while (depth--)
		result = evaluate_after(machine->arena, saves[depth], result);
	return (struct outcome){ .node = result,
				 .is_value = taken.is_value || passed.is_value,
				 .gives_up = taken.gives_up && passed.gives_up };
}

static struct outcome run(struct machine machine, const struct dwarf_expression *expression,
			  unsigned from, unsigned to)
{
	for (unsigned at = from; at < to && !machine.budget->problem; at++) {
		const struct dwarf_operation *operation = &expression->items[at];

		if (--machine.budget->steps < 0)
			return (struct outcome){ machine_fail(&machine, TOO_COMPLEX) };
		switch (operation->atom) {
		case DW_OP_regx:
			return (struct outcome){ .node = read_register(&machine, operation->first),
						 .is_value = true };
		case DW_OP_implicit_value:
		case DW_OP_implicit_pointer:
			return (struct outcome){ .implicit = operation };
		case DW_OP_stack_value:
			/* The sum keeps a value that was read from memory from being written there. */
			return (struct outcome){ .node = add_offset(machine.arena,
								    machine_pop(&machine).node, 0),
						 .is_value = true };
		case DW_OP_bra:
			return branch(&machine, expression, at, to);
		case DW_OP_skip:
			return jump(machine, expression, at, to);
		default:
			step(&machine, operation);
		}
	}
	return (struct outcome){ machine.depth ?
					 machine_as_unsigned(&machine, machine_pop(&machine)) :
					 NULL };
}

/* @skipped: the bits of the outcome that come before the piece. */
static void add_pieces(struct machine *machine, struct outcome outcome, uint64_t bits,
		       uint64_t skipped, struct node *pieces)
{
	const struct dwarf_operation *literal =
		outcome.implicit && outcome.implicit->atom == DW_OP_implicit_value ?
			outcome.implicit :
			NULL;
	struct arena *arena = machine->arena;

	for (uint64_t done = 0; done < bits && pieces->list.count < PIECES_MAX; done += 64) {
		uint64_t size = MIN(bits - done, 64), word = 0;
		struct node *node = NULL;

		if (literal && done / 8 < literal->first) {
			memcpy(&word, literal->bytes + done / 8, MIN(literal->first - done / 8, 8));
			node = machine_number(machine, word);
		} else if (outcome.node && outcome.is_value) {
			node = done ? NULL : outcome.node;
		} else if (outcome.node) {
			node = read_memory(machine,
					   add_offset(arena,
						      machine_copy_node(machine, outcome.node),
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

/* A pointer that was optimised away, to an object that may have no address. */
static const char *locate_implicit_pointer(const struct locator *locator,
					   const struct dwarf_operation *pointer,
					   struct ctype *type, struct place *place)
{
	struct arena *arena = locator->context->arena;
	struct place *object = arena_alloc(arena, sizeof(*object));
	const char *problem =
		type->kind == CTYPE_POINTER ?
			locate_expression(locator, &pointer->inner, pointer->type, object) :
			GONE;

	if (problem)
		return problem;
	if (object->kind == PLACE_MEMORY) {
		*place = (struct place){ PLACE_VALUE, type,
					 add_offset(arena, object->node, (int64_t)pointer->first) };
		return NULL;
	}
	if (pointer->first >= pointer->type->size ||
	    ctype_target(type)->size > pointer->type->size - pointer->first)
		return GONE;
	place_enter(arena, object, &(struct cmember){ "", ctype_target(type), 8 * pointer->first });
	*place = (struct place){ .kind = PLACE_VALUE,
				 .type = type,
				 .node = node_new(arena, NODE_BLOCK, locator->at),
				 .pointee = object };
	return NULL;
}

const char *locate_expression(const struct locator *locator,
			      const struct dwarf_expression *expression, struct ctype *type,
			      struct place *place)
{
	struct budget budget = { .steps = STEPS_MAX, .nodes = COPIED_NODES_MAX };
	struct machine machine = { .locator = locator,
				   .arena = locator->context->arena,
				   .word_size = locator->file->instructions->word_size,
				   .budget = &budget };
	struct node *pieces = node_new(machine.arena, NODE_BLOCK, locator->at);
	unsigned start = 0, present = 0;
	struct outcome outcome;

	vec_for_each(operation, expression) {
		bool in_bits = operation.atom == DW_OP_bit_piece;

		if (operation.atom != DW_OP_piece && !in_bits)
			continue;
		outcome = run(machine, expression, start, operation_at);
		outcome = budget.problem || outcome.gives_up ? (struct outcome){} : outcome;
		budget.problem = NULL;
		add_pieces(&machine, outcome, operation.first * (in_bits ? 1 : 8),
			   in_bits ? operation.second : 0, pieces);
		start = operation_at + 1;
	}
	if (!start) {
		outcome = run(machine, expression, 0, expression->count);
		if (outcome.gives_up)
			return TOO_COMPLEX;
		if (outcome.implicit && outcome.implicit->atom == DW_OP_implicit_pointer)
			return locate_implicit_pointer(locator, outcome.implicit, type, place);
		if (budget.problem || (outcome.node && !outcome.is_value)) {
			*place = (struct place){ .kind = PLACE_MEMORY,
						 .type = type,
						 .node = outcome.node,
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
