/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's loadable modules, as files. */
#ifndef TW_DEBUGINFO_MODULE_H
#define TW_DEBUGINFO_MODULE_H

#include "debuginfo/debuginfo.h"

struct module_symbol {
	const char *name;
	uint64_t offset, size; /* in its section */
	const char *section;
	unsigned namesakes; /* itself included */
	const char *anchor; /* how the runtime finds it; NULL if it cannot */
	bool is_code, is_global;
};

struct kernel_module {
	const char *name; /* as the kernel spells it */
	const char *path;

	/* Filled in by kernel_module_read(). */
	const void *image;
	size_t size;
	const char *build_id; /* or "" */
	struct VEC_OF(struct module_symbol) symbols;
	struct table by_name; /* the first symbol with each name */

	/* Opened on demand. */
	struct btf_reader *btf;
	struct dwarf_search *dwarf;
};

struct module_list VEC_OF(struct kernel_module *);

/* Every module that is installed with the kernel. */
const struct module_list *kernel_modules(struct debuginfo *info);

/* By name, or by the path of a .ko file, after which its name will do. NULL if there is none. */
struct kernel_module *kernel_module_find(struct debuginfo *info, const char *name);

/* Whether the kernel has this module's code in its own image. */
bool kernel_module_is_built_in(struct debuginfo *info, const char *name);

/* False if the file is not a module. */
bool kernel_module_read(struct debuginfo *info, struct kernel_module *module);

/* With '_' for '-' and ','. */
const char *kernel_module_canonical_name(struct arena *arena, const char *name);

#endif
