/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes the sites of one probe point in the kernel or in one module. */
#ifndef TW_PROBES_KERNEL_SITE_H
#define TW_PROBES_KERNEL_SITE_H

#include "lower/code_search.h"
#include "probes/kernel/code.h"

struct site_search {
	struct probe_context *context;
	const struct probe_point *point;
	struct site_list *sites;
	struct code_search functions;
	const struct code_file *file;
	struct kernel_module *module; /* NULL: the kernel */
	bool is_return;
	const char *why_none; /* what ruled out the first match that was ruled out */
	const char *why_unsafe; /* the same, for the first that was unsafe */
	struct strings
		untraceable; /* the functions that hold a named one's code, and were left out */
	struct table callees; /* those with a site, if their callers do not matter */
};

/* Notes why a match makes no site. */
void search_reject(struct site_search *search, const char *format, ...) PRINTF_LIKE(2, 3);

/* A function's entry or return, with BTF's variables. */
void add_symbol_site(struct site_search *search, const struct kernel_address *address,
		     const char *function);

/* The same for any point that DWARF gave, with its variables. */
void add_dwarf_site(struct site_search *search, const struct code_point *code);

#endif
