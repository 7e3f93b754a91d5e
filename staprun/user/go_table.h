/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of functions that every Go program has for its own use, stripped or not; Go 1.16 and later. */
#ifndef TW_STAPRUN_USER_GO_TABLE_H
#define TW_STAPRUN_USER_GO_TABLE_H

#include "common/user_elf.h"

struct go_table {
	const unsigned char *bytes;
	size_t size;
	uint64_t count; /* of functions; 0 if the file has no table */
	uint64_t text_start, names_at, changes_at, functions_at;
	unsigned word_size, quantum; /* of a pointer; of an instruction's length */
	unsigned field_size, flags_at; /* in the list of functions; in a function's record */
};

struct go_function {
	const char *name;
	uint64_t start, end;
	uint64_t stack_changes; /* where they are in the table; or 0 */
	bool is_outermost, ends_signal;
	bool changes_stack;
};

void go_table_open(struct go_table *table, const struct user_elf *file);

/* These return false if there is none, or the table is damaged. */
bool go_table_function(const struct go_table *table, uint64_t number, struct go_function *function);
bool go_table_function_at(const struct go_table *table, uint64_t address,
			  struct go_function *function);

/* The bytes that @function has on the stack at *address; and moves that to where this changes. */
int64_t go_table_frame_size(const struct go_table *table, const struct go_function *function,
			    uint64_t *address);

#endif
