/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions that are inlined at a place in a file, by its DWARF. */
#ifndef TW_STAPRUN_USER_INLINES_H
#define TW_STAPRUN_USER_INLINES_H

#include "common/user_elf.h"

struct code_range {
	uint64_t start, end;
	Dwarf_Off entry;
	struct code_ranges *inlined; /* of a unit, once it has been read */
};

struct code_ranges VEC_OF(struct code_range);

struct inlines {
	struct user_elf *file;
	Dwarf *dwarf;
	Dwarf_Addr bias;
	struct code_ranges units; /* by address */
	bool has_begun;
};

/* Whether there is any DWARF to be had. It reads none. */
bool inlines_are_possible(struct user_elf *file);

/* Their symbols or plain names, outermost first. With `file` set and the rest zeroed at first. */
struct strings inlines_at(struct inlines *inlines, uint64_t file_offset);

#endif
