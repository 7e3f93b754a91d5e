/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Variables as DWARF describes them, with their locations as plain data. */
#ifndef TW_DEBUGINFO_DWARF_SCOPE_H
#define TW_DEBUGINFO_DWARF_SCOPE_H

#include "debuginfo/dwarf.h"

struct dwarf_expression VEC_OF(struct dwarf_operation);

enum dwarf_encoding { DWARF_UNSIGNED, DWARF_SIGNED, DWARF_FLOAT };

/*
 * A DW_OP_, with its references followed. Registers come as regx and bregx, constants as consts,
 * and GNU's forms as the standard ones. A conversion's first operand is its type's size, and its
 * second the encoding; a typed constant, register or read is a reinterpretation of an untyped one. A
 * branch's first operand is the position of its target, and an implicit pointer's is its offset.
 */
struct dwarf_operation {
	unsigned atom; /* 0 for what cannot be worked out */
	uint64_t first, second;
	const uint8_t *bytes; /* of an implicit value, whose size is the first operand */
	struct dwarf_expression
		inner; /* the frame base, or what is reinterpreted, pointed to or read at entry */
	struct ctype *type; /* of what is pointed to */
};

struct dwarf_variable {
	const char *name;
	struct ctype *type;
	bool is_parameter;
	struct dwarf_file *file;
	const struct dwarf_function *function; /* NULL for a global */
	const void *die;
};

struct dwarf_variables VEC_OF(struct dwarf_variable *);

/* Those in scope at @address: parameters first, in order. */
struct dwarf_variables dwarf_variables_at(const struct dwarf_function *function, uint64_t address);

/*
 * A global in the unit whose path matches @source. With no @source: the one that @near, which may be
 * NULL, would see; else the only one of that name. NULL if there is none; *count says how many.
 */
struct dwarf_variable *dwarf_find_global(struct dwarf_file *file, const char *name,
					 const char *source, const struct dwarf_function *near,
					 unsigned *count);

/* Empty if the value is not to be had at @address, where @point is hooked. A global needs neither. */
struct dwarf_expression dwarf_location(const struct dwarf_variable *variable,
				       const struct code_point *point, uint64_t address);

/* Whether it has one place in its function's own frame, for the whole function. */
bool dwarf_is_in_frame(const struct dwarf_variable *variable);

/* How the canonical frame address is computed at @address; empty if that is not known. */
struct dwarf_expression dwarf_frame_address(struct dwarf_file *file, uint64_t address);

/* The statements of the function's own source, by line. */
struct code_points dwarf_function_lines(const struct dwarf_function *function);

/* A CTYPE_FUNCTION, as in the source. */
struct ctype *dwarf_prototype(const struct dwarf_function *function);

/* Whether the function takes its arguments and gives its result as its prototype says. */
bool dwarf_keeps_convention(const struct dwarf_function *function);

/* Whether the compiler says or shows that it has changed the arguments. */
bool dwarf_changes_arguments(const struct dwarf_function *function);

/* Whether this is a clone that may no longer compute its result. */
bool dwarf_may_drop_result(const struct dwarf_function *function);

struct code_point dwarf_function_point(const struct dwarf_function *function);

/* The out-of-line function that holds this copy, and its first instruction. */
const struct dwarf_function *dwarf_outer_function(const struct dwarf_function *function);
uint64_t dwarf_outer_entry(const struct dwarf_function *function);

bool dwarf_symbol_address(struct dwarf_file *file, const char *name, uint64_t *address);

/* In a relocatable file: makes *address an offset, and returns its section's name, or NULL. */
const char *dwarf_section_offset(struct dwarf_file *file, uint64_t *address);

void dwarf_file_close(struct dwarf_file *file);

#endif
