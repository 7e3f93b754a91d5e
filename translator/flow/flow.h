/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A function's instructions, and the ways between them. */
#ifndef TW_FLOW_FLOW_H
#define TW_FLOW_FLOW_H

#include "arch/arch.h"
#include "debuginfo/dwarf_layout.h"

struct flow {
	struct code_ranges ranges;
	struct VEC_OF(struct instruction) instructions; /* by address */
	bool is_whole; /* if not, it has only what direct jumps lead to, since the rest may be data */
};

/* Compilers put no data among instructions. Other code is taken whole only if it all looks like code. */
struct flow flow_decode(struct arena *arena, const struct instruction_set *set,
			struct code_ranges ranges, uint64_t entry, bool is_compiled);

/* The outer function's. */
struct flow flow_of_function(struct arena *arena, const struct instruction_set *set,
			     const struct dwarf_function *function);

/* NULL unless one starts there. */
const struct instruction *flow_at(const struct flow *flow, uint64_t address);

/* The one that @instruction can go on to without a jump; or NULL. */
const struct instruction *flow_next(const struct flow *flow, const struct instruction *instruction);

bool flow_has(const struct flow *flow, uint64_t address);

/* Whether it closes a loop, as far as the code's order shows. */
static inline bool instruction_goes_back(const struct instruction *instruction)
{
	return instruction_has_target(instruction) && instruction->target <= instruction->address;
}

#define flow_for_each(item, flow)                                                        \
	for (const struct instruction *item = (flow)->instructions.items,                \
				      *item##_limit = item + (flow)->instructions.count; \
	     item < item##_limit; item++)

#endif
