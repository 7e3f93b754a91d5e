/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a function's code does with its frame. */
#ifndef TW_FLOW_SLOTS_H
#define TW_FLOW_SLOTS_H

#include "debuginfo/dwarf_scope.h"
#include "flow/flow.h"

/* Whether @location is a slot that gcc set aside for a structure from registers, and nothing touches. */
bool slot_is_never_filled(const struct instruction_set *set, const struct dwarf_variable *variable,
			  const struct dwarf_expression *location);

#endif
