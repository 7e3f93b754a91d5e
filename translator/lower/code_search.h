/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * From a function to what a probe point wants of it: its labels, its callees or its entry, and of
 * those the copies that .call, .return, .inline and .exported allow. For the kernel and for programs.
 */
#ifndef TW_LOWER_CODE_SEARCH_H
#define TW_LOWER_CODE_SEARCH_H

#include "debuginfo/dwarf.h"
#include "lower/provider.h"

#define CALLEES_MAX 20000

/* A family's own search holds one, for all the functions that one probe point matches. */
struct code_search {
	struct probe_context *context;
	const struct probe_point *point;

	/* Makes a site. A label's @code has its name; a callee's, its callers. */
	void (*add)(struct code_search *search, const struct code_point *code);

	/* Notes why a match makes none. */
	void (*reject)(struct code_search *search, const char *reason);

	/* Optional: whether the compiler split this callee from a function, if DWARF does not say. */
	bool (*is_fragment)(struct code_search *search, const struct code_point *callee);

	unsigned callee_count;
};

/* These record an error and return false: before a search; and after one, whose @sites then go. */
bool code_search_check_depth(struct code_search *search, int depth_max);
bool code_search_check_size(struct code_search *search, struct site_list *sites);

/* @function may be one that DWARF does not describe. */
void code_search_function(struct code_search *search, const struct code_point *function);

/* The function that was searched, from one of its callees. */
const struct code_point *outermost_caller(const struct code_point *code);

#endif
