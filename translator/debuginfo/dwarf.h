/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * DWARF, of any ELF file: the kernel, a module, a program or a library. Addresses are those that
 * the file was linked at. Everything lives as long as the struct debuginfo that opened the file.
 */
#ifndef TW_DEBUGINFO_DWARF_H
#define TW_DEBUGINFO_DWARF_H

#include "debuginfo/debuginfo.h"

struct dwarf_file;
struct dwarf_function; /* one copy of a function's code, in or out of line */

/*
 * Opens @path with its debuginfo: its own, or a separate file that is found by build id or debug
 * link, here, under the sysroot or through debuginfod. NULL, and *why_not, if there is none.
 */
struct dwarf_file *dwarf_file_open(struct debuginfo *info, const char *path, const char **why_not);

/* As btf_find_type(). A program's types are in_user_space. */
struct ctype *dwarf_find_type(struct dwarf_file *file, const char *name);

/* Reads every unit, so it is slow on a kernel. */
bool dwarf_find_enumerator(struct dwarf_file *file, const char *name, int64_t *value);

/* A place in the code. */
struct code_point {
	const struct dwarf_function *function;
	const char *name; /* the function's, in the source */
	const char *source; /* the file's path */
	int line; /* of the declaration, for a function; else of the statement or the label */
	const char *label; /* or NULL */
	uint64_t address;
	uint64_t body_address; /* of a function: where its parameters are first as DWARF says */
	uint64_t statement_address; /* of an address: where the statement that has it starts */
	uint64_t return_address; /* of a callee: where this call returns to; 0 if it is inlined */
	const struct code_point *caller; /* of a callee */
	bool is_line; /* it was found by its line, which may have other copies */
	bool is_inlined;
	bool is_external;
	bool is_unmarked; /* its line has code but starts no statement, so the compiler may have moved it */
	bool is_fragment; /* split from its function, so no call arrives here; labels may be in it */
};

struct code_points VEC_OF(struct code_point);

/*
 * @pattern is "FUNCTION[@FILE[:LINES|+LINES]]", with wildcards; LINES is "*" or a list such as
 * "4,7-9". These add to @found, and return NULL, or why the pattern is bad or matches nothing.
 */
const char *dwarf_find_functions(struct dwarf_file *file, const char *pattern,
				 struct code_points *found);
const char *dwarf_find_statements(struct dwarf_file *file, const char *pattern, bool nearest,
				  struct code_points *found);

/* Within a function that was found. @label and @callee may have wildcards. */
void dwarf_find_labels(const struct code_point *function, const char *label,
		       struct code_points *found);
void dwarf_find_callees(const struct code_point *function, const char *callee,
			struct code_points *found);

/*
 * The statement at @address, in the innermost function; false if no function has the address.
 * *is_boundary says whether the line table shows that an instruction starts there.
 */
bool dwarf_find_address(struct dwarf_file *file, uint64_t address, struct code_point *found,
			bool *is_boundary);

/* The code from here to the next place comes from this line; from none, if that is 0. */
struct source_place {
	uint64_t address;
	const char *source;
	int line;
};

struct source_places VEC_OF(struct source_place);

/* The whole file's, by address. */
struct source_places dwarf_all_lines(struct dwarf_file *file);

/* "name@file:line" */
const char *code_point_text(struct arena *arena, const struct code_point *point);

/* Where the line table says that the body starts. */
uint64_t dwarf_prologue_end(const struct dwarf_function *function);

#endif
