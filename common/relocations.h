/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The slots that the dynamic loader fills in a 64-bit file. */
#ifndef TW_COMMON_RELOCATIONS_H
#define TW_COMMON_RELOCATIONS_H

#include "common/user_elf.h"

struct relocation {
	uint64_t slot; /* its address, as linked */
	unsigned type;
	const char *name; /* "" if it has no symbol */
	bool is_own; /* it has no symbol, or one that this file defines */
	uint64_t value; /* the symbol's, plus the addend */
};

struct relocations VEC_OF(struct relocation);

/* Adds those of @section, such as ".rela.plt". */
void read_relocations(const struct user_elf *file, const char *section, struct relocations *found);

#endif
