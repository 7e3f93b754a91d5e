// SPDX-License-Identifier: GPL-2.0-or-later
#include "flow/flow.h"

#include <stdlib.h>

#include "debuginfo/dwarf_scope.h"

struct addresses VEC_OF(uint64_t);

static const struct code_range *range_at(const struct flow *flow, uint64_t address)
{
	for (unsigned i = 0; i < flow->ranges.count; i++)
		if (address >= flow->ranges.items[i].start && address < flow->ranges.items[i].end)
			return &flow->ranges.items[i];
	return NULL;
}

bool flow_has(const struct flow *flow, uint64_t address)
{
	return range_at(flow, address);
}

static int compare_instructions(const void *left, const void *right)
{
	const struct instruction *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

const struct instruction *flow_at(const struct flow *flow, uint64_t address)
{
	if (!flow->instructions.count)
		return NULL;
	return bsearch(&(struct instruction){ .address = address }, flow->instructions.items,
		       flow->instructions.count, sizeof(struct instruction), compare_instructions);
}

const struct instruction *flow_next(const struct flow *flow, const struct instruction *instruction)
{
	if (!instruction_goes_on(instruction) || instruction == &vec_last(&flow->instructions))
		return NULL;
	return instruction[1].address == instruction_end(instruction) ? instruction + 1 : NULL;
}

static bool add_instruction(struct arena *arena, const struct instruction_set *set,
			    struct flow *flow, uint64_t address)
{
	struct instruction found = { .address = address,
				     .base = NO_REGISTER,
				     .page_register = NO_REGISTER };
	const struct code_range *range = range_at(flow, address);
	unsigned char code[TW_CODE_ROOM] = {};

	if (!range || !range->bytes)
		return false;
	memcpy(code, range->bytes + (address - range->start),
	       MIN(range->end - address, sizeof(code)));
	if (!set->decode(code, &found) || instruction_end(&found) > range->end)
		return false;
	vec_push(arena, &flow->instructions, found);
	return true;
}

static void sort(struct flow *flow)
{
	if (flow->instructions.count)
		qsort(flow->instructions.items, flow->instructions.count,
		      sizeof(struct instruction), compare_instructions);
}

static bool sweep(struct arena *arena, const struct instruction_set *set, struct flow *flow)
{
	vec_for_each(range, &flow->ranges)
		for (uint64_t at = range.start; at < range.end;
		     at = instruction_end(&vec_last(&flow->instructions)))
			if (!add_instruction(arena, set, flow, at))
				return false;
	sort(flow);
	return true;
}

static bool looks_like_code(const struct flow *flow, uint64_t entry)
{
	flow_for_each(instruction, flow) {
		uint64_t operand = instruction->displacement;

		if (instruction->target && flow_has(flow, instruction->target) &&
		    !flow_at(flow, instruction->target))
			return false;
		if (instruction->has_operand && instruction->base == NO_REGISTER &&
		    instruction->page_register == NO_REGISTER && operand != entry &&
		    flow_has(flow, operand))
			return false;
	}
	return flow_at(flow, entry);
}

static void descend(struct arena *arena, const struct instruction_set *set, struct flow *flow,
		    uint64_t entry)
{
	const struct code_range *range = range_at(flow, entry);
	bool *seen = range ? arena_alloc(arena, range->end - range->start) : NULL;
	struct addresses pending = {};

	flow->instructions.count = 0;
	vec_push(arena, &pending, entry);
	vec_for_each(address, &pending) {
		const struct instruction *last;

		if (!range || address < range->start || address >= range->end ||
		    seen[address - range->start] || !add_instruction(arena, set, flow, address))
			continue;
		seen[address - range->start] = true;
		last = &vec_last(&flow->instructions);
		if (instruction_has_target(last))
			vec_push(arena, &pending, last->target);
		if (instruction_goes_on(last))
			vec_push(arena, &pending, instruction_end(last));
	}
	sort(flow);
}

struct flow flow_decode(struct arena *arena, const struct instruction_set *set,
			struct code_ranges ranges, uint64_t entry, bool is_compiled)
{
	struct flow flow = { .ranges = ranges };

	flow.is_whole = sweep(arena, set, &flow) && (is_compiled || looks_like_code(&flow, entry));
	if (!flow.is_whole)
		descend(arena, set, &flow, entry);
	return flow;
}

struct flow flow_of_function(struct arena *arena, const struct instruction_set *set,
			     const struct dwarf_function *function)
{
	const struct dwarf_function *outer = dwarf_outer_function(function);

	return flow_decode(arena, set, dwarf_function_ranges(outer), dwarf_outer_entry(outer),
			   dwarf_language_of(outer) != LANGUAGE_ASSEMBLY);
}
