/* SPDX-License-Identifier: GPL-2.0-or-later */
/* staprun's command line. */
#ifndef TW_STAPRUN_OPTIONS_H
#define TW_STAPRUN_OPTIONS_H

#include "common/output_options.h"

struct run_options {
	const char *module_path;
	const char *covers; /* a release, "" for all, or NULL */
	struct strings assignments;
	const char *command;
	const char *cpus, *cgroup;
	struct output_options output;
	int64_t target_pid, namespace_pid, timeout_ms, buffer_mb;
	int verbosity;
	bool hide_warnings;
	const char *remote, *metrics;
	int64_t monitor_seconds;
	bool info, rename, piped;
	bool show_help, show_version;
};

bool run_options_parse(struct run_options *options, struct arena *arena, int argc, char **argv);
void run_options_print_help(void);

#endif
