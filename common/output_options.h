/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a script's output goes, and who reads it. stap and staprun share these options. */
#ifndef TW_COMMON_OUTPUT_OPTIONS_H
#define TW_COMMON_OUTPUT_OPTIONS_H

#include <signal.h>

#include "common/vec.h"

struct output_options {
	const char *path, *record_path; /* with strftime conversions; or NULL */
	const char *rotation; /* -S as it was given, or NULL */
	uint64_t size_limit; /* bytes, or 0 */
	int64_t files_kept; /* or 0 for all */
	int64_t wait_ms;
	bool repeats_warnings;
	const char *colour; /* of messages: "never", "always", "auto" or NULL */
	bool bulk, daemon, load_only, attach;
	bool discard; /* attach only to end the script */
};

/* Completes the options, or complains. @sets_up: others are given that only a new script can take. */
bool output_options_check(struct output_options *options, bool has_command, bool sets_up);

/* Blocks the ending signals and SIGUSR2, which asks for a new file, and returns the set. */
sigset_t output_block_signals(void);

#endif
