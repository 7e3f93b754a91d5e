/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A function's parameters as C, in which a compiler sees the very types that the kernel's saw. */
#ifndef TW_DEBUGINFO_BTF_SPELLING_H
#define TW_DEBUGINFO_BTF_SPELLING_H

#include "debuginfo/btf_table.h"

struct spelling {
	struct strings parameters; /* each can stand before a name */
	struct strings
		declarations; /* what must come first; their names and sizes are the kernel's */
};

/* False if the table has no such function, or C cannot say one of its types. */
bool btf_spell_parameters(struct arena *arena, const struct btf_table *table, const char *function,
			  struct spelling *spelling);

#endif
