/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making the sites for what a search finds in a program's code. */
#ifndef TW_PROBES_PROCESS_CODE_SITES_H
#define TW_PROBES_PROCESS_CODE_SITES_H

#include "flow/copies.h"
#include "probes/process/ifunc.h"

/* For one probe point. */
struct site_maker {
	struct probe_context *context;
	const struct probe_point *point;
	struct site_list *sites;
	const struct probed_file *probed;
	struct copy_finder copies;
	const char *why_not;
	struct strings warnings; /* that hold if any site is made */
	struct strings sharers; /* of code that is probed as another function's */
};

/* How a function's code was found, if not simply by its name. */
struct code_origin {
	const struct choices *choices; /* it is one of an ifunc's */
	const struct thunk *thunk; /* it is in this, at @address */
	uint64_t address;
	bool is_named_exactly; /* by its symbol or its address */
};

/* @text is the end of the probe point. */
void add_function_sites(struct site_maker *maker, const struct code_point *function,
			struct code_origin origin, const char *text);
void add_statement_sites(struct site_maker *maker, const struct code_point *statement,
			 const char *text);
void add_address_site(struct site_maker *maker, const struct code_point *place, const char *text);

void site_maker_warn(const struct site_maker *maker);

#endif
