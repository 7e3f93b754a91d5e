/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All of a recording's stacks, added up in a tree whose first level is the threads' names. */
#ifndef TW_RECORDING_CONVERT_PROFILE_H
#define TW_RECORDING_CONVERT_PROFILE_H

#include "recording/convert/conversion.h"

struct call_node {
	const char *name;
	uint64_t self, total;
	uint64_t base_self, base_total; /* in the profile that this one is compared with */
	struct table children;
};

struct profile {
	struct call_node root;
	const char *unit;
};

/* From folded text or stack fields; or, if there are none, from the time in slices. Complains if there is neither. */
bool profile_build(struct profile *profile, struct conversion *conversion);

#endif
