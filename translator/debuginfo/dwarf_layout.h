/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a function's code is, how it was compiled, and which lines it comes from. */
#ifndef TW_DEBUGINFO_DWARF_LAYOUT_H
#define TW_DEBUGINFO_DWARF_LAYOUT_H

#include "debuginfo/dwarf.h"

struct code_range {
	uint64_t start, end;
	const unsigned char *bytes; /* NULL if the file lacks them */
};

struct code_ranges VEC_OF(struct code_range);

/* They may be empty. */
struct code_ranges dwarf_function_ranges(const struct dwarf_function *function);
bool dwarf_function_has(const struct dwarf_function *function, uint64_t address);

enum dwarf_language { LANGUAGE_C, LANGUAGE_ASSEMBLY, LANGUAGE_GO, LANGUAGE_OTHER };

/* C includes C++. */
enum dwarf_language dwarf_language_of(const struct dwarf_function *function);

enum line_style {
	LINES_AS_WRITTEN, /* no line has been copied */
	LINES_MARKED, /* each copy of a statement has a row that marks its start, as gcc's optimiser leaves */
	LINES_MIXED, /* a row says only which line its instructions came from */
};

enum line_style dwarf_line_style(const struct dwarf_function *function);

/* A row of the line table. */
struct line_row {
	uint64_t address;
	const char *source;
	int line, column;
	bool is_statement, ends_prologue;
};

struct line_rows VEC_OF(struct line_row);

/* The rows in the function's code, that of inlined callees too; in order within each range. */
struct line_rows dwarf_function_rows(const struct dwarf_function *function);

/* Whether the row's line is in the function's own text. */
bool dwarf_function_has_row(const struct dwarf_function *function, const struct line_row *row);

/* NULL if it is not inlined. */
const struct dwarf_function *dwarf_inlined_in(const struct dwarf_function *function);

/* Of the copies of @function in its outer function, the one that a row at @address is for. */
const struct dwarf_function *dwarf_copy_at(const struct dwarf_function *function, uint64_t address);

#endif
