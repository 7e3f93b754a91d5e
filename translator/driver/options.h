/* SPDX-License-Identifier: GPL-2.0-or-later */
/* stap's command line. */
#ifndef TW_DRIVER_OPTIONS_H
#define TW_DRIVER_OPTIONS_H

#include "emit/emit.h"
#include "target/kernel.h"

/* The version of SystemTap whose language this is. */
#define LANGUAGE_VERSION "5.6"

enum pass { PASS_PARSE = 1, PASS_ANALYSE, PASS_TRANSLATE, PASS_BUILD, PASS_RUN };

struct options {
	struct arena *arena;
	int64_t last_pass;
	int verbosity;
	bool show_help, show_version;

	const char *script_path; /* or NULL */
	const char *script_text;
	struct strings arguments;
	struct strings tapset_directories;
	const char *list_point, *list_variables_point;

	struct kernel_choice kernel;
	bool guru;
	bool unoptimised;
	bool skip_bad_variables;
	bool hide_warnings, warnings_are_errors;
	struct emit_settings emit;

	struct strings make_arguments;
	const char *module_name;
	bool keep_directory;
	bool plain_kbuild;

	const char *vm; /* NULL: run here; "": in a guest of the target kernel */
	const char *command;
	const char *output_path;
	int64_t target_pid, timeout, buffer_mb;
	struct strings assignments;
};

bool options_parse(struct options *options, struct arena *arena, int argc, char **argv);
void options_print_help(void);

#endif
