/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The places where a line starts to run, in code that an optimiser has copied and reordered. */
#ifndef TW_FLOW_COPIES_H
#define TW_FLOW_COPIES_H

#include "common/table.h"
#include "flow/flow.h"

/* Keeps the last outer function that was looked at, since its lines come together. */
struct copy_finder {
	struct arena *arena;
	const struct instruction_set *instructions;
	const struct dwarf_function *outer;
	struct line_rows rows;
	struct flow flow;
	bool has_flow;
	bool may_miss_runs; /* of some line: one instruction may do several */
};

/* Adds one for each run of @statement's line that its function can make. Several may share an address. */
void find_line_copies(struct copy_finder *finder, const struct code_point *statement,
		      struct code_points *found);

/* The same for the entry of an inlined function. */
void find_entry_copies(struct copy_finder *finder, const struct code_point *function,
		       struct code_points *found);

const struct flow *copy_finder_flow(struct copy_finder *finder,
				    const struct dwarf_function *function);

/* Whether @branch comes back to where @point is, without that being run again. */
bool branch_repeats(struct copy_finder *finder, const struct code_point *point, bool is_entry,
		    const struct instruction *branch);

#define MAY_MISS_RUNS \
	"the compiler has vectorised or unrolled a probed line, and does not say where each turn starts, so one hit may stand for several runs"

#endif
