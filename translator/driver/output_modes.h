/* SPDX-License-Identifier: GPL-2.0-or-later */
/* stap's options for output: passing them to staprun, and bringing a guest's files home. */
#ifndef TW_DRIVER_OUTPUT_MODES_H
#define TW_DRIVER_OUTPUT_MODES_H

#include "common/output_file.h"
#include "driver/options.h"
#include "launch/guest.h"

bool output_modes_check(struct options *options);
void output_modes_add_arguments(struct arena *arena, const struct output_options *output,
				struct strings *argv);

/* A guest writes files only to a new folder, so it cannot touch the host's others. */
struct guest_output {
	struct output_options inside; /* for the guest's staprun */
	struct output_file text; /* takes the guest's standard output */
	const char *folder; /* where the files belong */
	struct strings old_parts; /* of series, by their names in the guest */
	bool is_unnamed; /* bulk mode with no -o: stpd_N becomes stpd_cpuN */
};

/* Sets the guest's output and share. */
bool guest_output_open(struct guest_output *output, const struct output_options *wanted,
		       struct guest *guest);
bool guest_output_collect(struct guest_output *output, const struct guest *guest);

#endif
