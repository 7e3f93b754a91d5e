/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The $variables of a site in code that DWARF describes, in the kernel or in a program. */
#ifndef TW_LOWER_CODE_SITE_H
#define TW_LOWER_CODE_SITE_H

#include "debuginfo/dwarf.h"
#include "lower/provider.h"

/* An ELF file whose code is probed. */
struct code_file {
	const char *name; /* "kernel", a module's name, or a program's path */
	bool in_user_space;
	const struct instruction_set *instructions;
	struct dwarf_file *dwarf; /* NULL if there is none, or the kernel's is not yet opened */
	const char *why_no_dwarf;

	/*
	 * What computes, in a handler at @site, the address of what was linked at @address; or of
	 * the thread's own copy of what is at @offset in the TLS segment. NULL after an error.
	 * @site may be NULL or in another file. thread_address may be NULL.
	 */
	struct node *(*address)(struct probe_context *context, const struct code_file *file,
				const struct site *site, const struct token *at, uint64_t address);
	struct node *(*thread_address)(struct probe_context *context, const struct code_file *file,
				       const struct site *site, const struct token *at,
				       uint64_t offset);
	void *data; /* the family's own */

	/* Optional: the same as address, for the one variable of that name among the symbols; or NULL. */
	struct node *(*symbol_address)(struct probe_context *context, const struct code_file *file,
				       const struct token *at, const char *name);

	/* Optional: the register at @offset in pt_regs, as the function was entered; or NULL. */
	struct node *(*entry_register)(struct probe_context *context, const struct site *site,
				       const struct token *at, unsigned offset);
};

/* A C++ thunk that has its function's code in it, and starts with another `this`. */
struct thunk {
	int64_t this_offset;
	bool is_virtual; /* that is known only at run time */
};

/* The data of a site with the operations below. Its hook passes the code's registers as c->regs. */
struct code_site {
	const struct code_file *file;
	struct code_point point;
	uint64_t address; /* where the hook is: the point's address, or its body_address */
	const struct thunk *thunk; /* where the hook is instead; or NULL */
};

/* Parameters, locals and globals. They also work at a function's very first instruction. */
extern const struct site_ops code_site_ops;

/* $return and globals, and the parameters from site->entry, which has code_site_ops. */
extern const struct site_ops code_return_ops;

/* The data of a site with either; else NULL. */
const struct code_site *site_code(const struct site *site);

/* Has @cast and @var look in @file, at every site with @site's point. Any site may have one. */
void site_set_file(struct probe_context *context, const struct site *site,
		   const struct code_file *file);
const struct code_file *site_file(struct probe_context *context, const struct site *site);

#endif
