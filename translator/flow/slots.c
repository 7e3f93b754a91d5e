// SPDX-License-Identifier: GPL-2.0-or-later
#include "flow/slots.h"

#include <dwarf.h>

static bool may_touch(const struct instruction_set *set, const struct instruction *instruction,
		      const struct dwarf_variable *variable, int64_t slot)
{
	struct dwarf_expression frame;
	int64_t start;

	if (!instruction->has_operand || instruction->base == NO_REGISTER)
		return false;
	frame = dwarf_frame_address(variable->file, instruction->address);
	if (frame.count != 1 || frame.items->atom != DW_OP_bregx ||
	    register_offset(set, frame.items->first) != instruction->base)
		return instruction->base == (int)set->arch->convention.stack;
	start = instruction->displacement - (int64_t)frame.items->second;
	return start < slot + (int64_t)variable->type->size &&
	       start + MAX(instruction->access_size, 1) > slot;
}

bool slot_is_never_filled(const struct instruction_set *set, const struct dwarf_variable *variable,
			  const struct dwarf_expression *location)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct flow flow;

	if (!variable->is_parameter || !ctype_is_record(variable->type) || location->count != 1 ||
	    location->items->atom != DW_OP_fbreg || !dwarf_is_in_frame(variable) ||
	    dwarf_line_style(variable->function) != LINES_MARKED)
		return false;
	flow = flow_of_function(&arena, set, variable->function);
	flow_for_each(instruction, &flow)
		if (may_touch(set, instruction, variable, (int64_t)location->items->first))
			return false;
	return flow.is_whole;
}
