/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The programs and libraries that process probes name, and sites in them. */
#ifndef TW_PROBES_PROCESS_PROGRAM_H
#define TW_PROBES_PROCESS_PROGRAM_H

#include "common/user_elf.h"
#include "lower/code_site.h"
#include "runtime/shared/user_site.h"

struct program_file {
	struct code_file code; /* its name is the path that probe points show */
	const char *host_path; /* where stap reads it */
	const char *run_path; /* where the module opens it */
	const char *root; /* what host_path has in front of the path that its process knows */
	struct user_elf elf;
	uint64_t size, id_offset, id_size, id_sum;
	bool is_program, tried_dwarf;
	struct program_layout *layout; /* extent.c reads it when it is first needed */
};

struct program_files VEC_OF(struct program_file *);

/* A file, and the processes in which it is probed. */
struct probed_file {
	struct program_file *file;
	const char *prefix; /* the probe point so far: process("...").library("...") */
	const char *program; /* only processes that run this; or NULL */
	int64_t pid; /* only this one; or 0 */
};

struct probed_files VEC_OF(struct probed_file);

/* @path is as a process whose root folder is @root knows it. NULL, and *why_not, on failure. */
struct program_file *program_file_open(struct probe_context *context, const char *root,
				       const char *path, const char **why_not);

/* NULL if it has none; file->code.why_no_dwarf then says why. */
struct dwarf_file *program_file_dwarf(struct probe_context *context, struct program_file *file);

/* Adds a uprobe at the address that @address was linked at; NULL if that is not code. */
struct site *program_site_add(struct probe_context *context, const struct probed_file *probed,
			      uint64_t address, const char *point, struct site_list *sites);

bool site_is_uprobe(struct probe_context *context, const struct site *site);

/* Has the site fire only in the calls that led to @callee, at most TW_USER_CALLERS_MAX of them. */
void program_site_set_callers(struct probe_context *context, struct site *site,
			      const struct code_point *callee);

/* Adds a struct tw_user_point to @rows. @is_other: @file is not the site's own. */
void program_point_add(struct strbuf *rows, const struct program_file *file, bool is_other,
		       const char *role, uint64_t address, unsigned value);

/* Sets a field of the site to the points in @rows, if there are any, and empties that. */
void program_site_set_points(struct probe_context *context, struct site *site, const char *field,
			     struct strbuf *rows);

/* The operations of a site whose data is a struct code_site in a function with no DWARF. */
extern const struct site_ops undescribed_code_ops;

/* A function's name in C++ source, with its scopes and no parameters; NULL if it is not mangled. */
const char *demangled_name(struct arena *arena, const char *symbol);

#endif
