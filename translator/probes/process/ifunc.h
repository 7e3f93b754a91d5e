/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions among which a resolver chooses when its file is loaded. */
#ifndef TW_PROBES_PROCESS_IFUNC_H
#define TW_PROBES_PROCESS_IFUNC_H

#include "probes/process/program.h"

struct choices {
	struct VEC_OF(uint64_t) functions;
	uint64_t
		slot; /* where the loader stores the choice; 0 if the file makes no use of it itself */
	const char *problem; /* why they are not all known; or NULL */
};

const struct choices *ifunc_choices(struct probe_context *context, struct program_file *file,
				    uint64_t resolver);

#endif
