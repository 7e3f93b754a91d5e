/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A function's returns are seen at its return instructions, and at those of the functions that it
 * jumps to. Where those cannot be known, the runtime probes the address that the call returns to.
 */
#ifndef TW_PROBES_PROCESS_RETURNS_H
#define TW_PROBES_PROCESS_RETURNS_H

#include "flow/flow.h"
#include "probes/process/program.h"

/* Why the function's return cannot be probed; or NULL. */
const char *function_refuses_return(const struct program_file *file, const char *name,
				    uint64_t address);

/*
 * Has @site fire on the return of @function, whose code is @flow, and adds to its @points. With no
 * @flow, it is a linkage stub.
 */
void program_site_make_return(struct probe_context *context, const struct probed_file *probed,
			      struct site *site, const struct code_point *function,
			      const struct flow *flow, struct strbuf *points);

#endif
