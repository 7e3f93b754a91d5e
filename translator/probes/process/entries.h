/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a probe goes so that one call, or one run of a line, is one hit. */
#ifndef TW_PROBES_PROCESS_ENTRIES_H
#define TW_PROBES_PROCESS_ENTRIES_H

#include "flow/flow.h"
#include "probes/process/program.h"

/* The first instruction that each call of the function at @entry runs once, and that can be probed. */
uint64_t entry_to_probe(struct program_file *file, const struct flow *flow, uint64_t entry);

/* @body, unless a call can pass it by; then the first branch before it that may lead a call past. */
uint64_t body_on_every_path(struct arena *arena, const struct flow *flow, uint64_t entry,
			    uint64_t body);

/* Has the site pass over the arrival that @branch makes. Returns why that cannot be done; or NULL. */
const char *add_repeat(struct strbuf *points, const struct program_file *file,
		       const struct instruction *branch);

/* Whether a loop comes back to @body from after it. */
bool loop_begins_at(const struct flow *flow, uint64_t body);

#endif
