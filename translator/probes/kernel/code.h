/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel and its modules as files of code, and how the runtime is told an address in them. */
#ifndef TW_PROBES_KERNEL_CODE_H
#define TW_PROBES_KERNEL_CODE_H

#include "debuginfo/module.h"
#include "lower/code_site.h"

/* Of @module, or with NULL of the kernel. Its DWARF is opened if there is any; see kernel_dwarf(). */
const struct code_file *kernel_code_file(struct probe_context *context,
					 struct kernel_module *module, bool needs_dwarf);

/* The same, with no search for DWARF. */
const struct code_file *kernel_code_file_unopened(struct probe_context *context,
						  struct kernel_module *module);

/* The modules that have been asked for. */
struct module_list *kernel_code_modules(struct probe_context *context);

/* A place in the kernel, or in a module, that survives address randomisation. */
struct kernel_address {
	const char *symbol; /* the function that it is in */
	int64_t offset; /* from that */
	bool traceable; /* the function has an ftrace site */

	/* Where the symbol is: so far from another, which the runtime can find. */
	const char *anchor; /* NULL in the kernel, which has a fixed one */
	int64_t from_anchor;
};

struct kernel_address address_of_symbol(struct probe_context *context,
					const struct kernel_symbol *symbol);

/* These return false if the runtime could not find the place, as with code that runs only at boot. */
bool address_in_module(const struct kernel_module *module, const char *section, uint64_t offset,
		       struct kernel_address *found);
bool address_in_dwarf(struct probe_context *context, const struct code_file *file, uint64_t address,
		      struct kernel_address *found);

/* The hook for any instruction, of the kernel or of a module. */
extern const struct hook kernel_code_hook;

#endif
