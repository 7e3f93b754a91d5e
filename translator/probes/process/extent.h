/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a program's functions begin and end, and where their frames are, with or without DWARF. */
#ifndef TW_PROBES_PROCESS_EXTENT_H
#define TW_PROBES_PROCESS_EXTENT_H

#include "flow/flow.h"
#include "probes/process/program.h"

/* The code around @address, by its symbol or its unwind information. It has none if neither is there. */
struct flow program_flow_at(struct arena *arena, struct program_file *file, uint64_t address);

/* By DWARF, if that describes the function. */
struct flow program_flow_of(struct arena *arena, struct program_file *file,
			    const struct code_point *function);

/* Where gcc may have put the cold part of the function at @address; or 0. */
uint64_t program_cold_part(struct program_file *file, uint64_t address);

bool program_starts_function(struct program_file *file, uint64_t address);
bool program_is_go_code(struct program_file *file, uint64_t address);
bool go_passes_in_registers(struct program_file *file, uint64_t address);
bool program_is_linkage_stub(const struct program_file *file, uint64_t address);

/* The name of the function at @address, or of the one that its linkage stub leads to; or "". */
const char *program_target_name(struct program_file *file, uint64_t address);

/* The stack pointer as the function was entered: a register, by its offset in pt_regs, plus a number. */
struct frame_rule {
	int base;
	int64_t offset;
};

/* False if there is no unwind information there, or it is not of that form. */
bool program_frame_rule(struct program_file *file, uint64_t address, struct frame_rule *rule);

#endif
