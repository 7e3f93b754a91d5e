/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Joins the lines of a profile that read alike. The module cannot: it knows addresses, and not their names. */
#ifndef TW_STAPRUN_OUTPUT_PROFILE_SUMS_H
#define TW_STAPRUN_OUTPUT_PROFILE_SUMS_H

#include "recording/stream.h"
#include "staprun/user/stack_names.h"

struct profile_sums {
	struct arena arena;
	struct table by_digest;
	struct VEC_OF(struct profile_line *) lines;
};

/* Returns false unless @record is a line as tapsets/profile.stp prints it. */
bool profile_sums_take(struct profile_sums *sums, struct stack_names *names,
		       const struct record *record);

/* The heaviest first, with their stacks as tokens. It is empty afterwards. */
void profile_sums_print(struct profile_sums *sums, struct tw_sink *sink);

#endif
