/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions about the kernel's code and types. Callers never learn which format answered. */
#ifndef TW_DEBUGINFO_DEBUGINFO_H
#define TW_DEBUGINFO_DEBUGINFO_H

#include "debuginfo/ctype.h"
#include "target/image.h"

#define HEADERS_NOT_READ "headers are read only when the script is built"

struct kernel_module;
struct spelling;

struct debuginfo {
	struct kernel *kernel;
	const char *format; /* "btf" or "dwarf" allows only that; NULL or "auto": both */
	bool compiles_nothing; /* so it knows no types from headers */

	/* Opened on demand. */
	struct btf_reader *btf;
	struct dwarf_search *dwarf;
	struct table modules; /* by name and by path */
	struct module_list *installed;
	struct table dwarf_files; /* by path */
};

void debuginfo_deinit(struct debuginfo *info);

/* Whether --debuginfo lets the kernel's "btf" or "dwarf" be used. */
bool debuginfo_allows(const struct debuginfo *info, const char *format);

/* In all that follows, a NULL @module is the kernel, and a module also has the kernel's types. */

/* If not, DWARF answers instead, which is slow to open. */
bool debuginfo_has_btf(struct debuginfo *info, struct kernel_module *module);

/* Why nothing is known about its types; NULL if something is. */
const char *debuginfo_problem(struct debuginfo *info, struct kernel_module *module);

struct ctype *debuginfo_type(struct debuginfo *info, const char *name);
struct ctype *debuginfo_module_type(struct debuginfo *info, struct kernel_module *module,
				    const char *name);
bool debuginfo_module_enumerator(struct debuginfo *info, struct kernel_module *module,
				 const char *name, int64_t *value);

/*
 * A function's prototype, if its arguments are surely where the calling convention puts them.
 * Otherwise NULL, and *why_not says so.
 */
struct ctype *debuginfo_module_prototype(struct debuginfo *info, struct kernel_module *module,
					 const char *function, const char **why_not);

/* A tracepoint's arguments; false if they are not known. */
bool debuginfo_tracepoint(struct debuginfo *info, struct kernel_module *module, const char *name,
			  struct cmember_list *arguments);

/* The parameters of its callbacks, as C. Only BTF answers this. */
bool debuginfo_spell_tracepoint(struct debuginfo *info, struct kernel_module *module,
				const char *name, struct spelling *spelling);

#endif
