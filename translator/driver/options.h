/* SPDX-License-Identifier: GPL-2.0-or-later */
/* stap's command line. */
#ifndef TW_DRIVER_OPTIONS_H
#define TW_DRIVER_OPTIONS_H

#include "common/output_options.h"
#include "emit/emit.h"
#include "target/kernel.h"

/* The version of SystemTap whose language this is. */
#define LANGUAGE_VERSION "5.6"

enum pass { PASS_PARSE = 1, PASS_ANALYSE, PASS_TRANSLATE, PASS_BUILD, PASS_RUN };

struct deploy_options {
	const char *signing_database; /* NULL: no signing; "": the default */
	const char *bundle, *bundle_to_update;
	bool withholds_source;
	struct strings releases; /* every -r */
	struct strings remotes, remote_files;
	bool remote_prefix;
	const char *ssh_config;
	const char *metrics;
	bool export_globals;
	int module_sink; /* if not 0, the module is written here and nowhere else */
};

struct options {
	struct arena *arena;
	int64_t last_pass;
	int verbosity;
	int pass_verbosity[PASS_RUN + 1];
	bool show_help, show_version;
	char **argv;
	struct strings words; /* the same, with those of the rc file */
	bool interactive;
	const char *interactive_script; /* the text to run, in place of the script that was named */
	const char *colour;

	const char *script_path; /* or NULL */
	const char *script_text;
	const char *script_name; /* of that text, or NULL */
	unsigned scripts_given; /* with -e */
	struct strings arguments;
	struct strings tapset_directories;
	const char *list_point, *list_variables_point;
	struct strings extra_scripts;
	bool is_example;
	bool dump_probe_types, dump_aliases, dump_functions;
	bool dump_reference, language_server;
	const char *doc, *point_to_complete;
	const char *format; /* "", "write" or "check"; or NULL */
	const char *language_version;
	bool check_version;
	bool no_global_display;
	bool coverage;
	int64_t monitor_seconds;
	const char *prologue_searching;
	const char *debuginfo;
	struct strings target_environment;

	struct kernel_choice kernel;
	const char *pmu_model, *list_events;
	bool guru;
	const char *privilege;
	bool unoptimised;
	bool skip_bad_variables;
	bool keeps_going;
	bool hide_warnings, warnings_are_errors;
	struct emit_settings emit;

	const char *module_name;
	bool keep_directory;
	bool plain_kbuild, debugs_build;
	const char *builder; /* --build-as */
	int builder_sink; /* in that user's process, where the build goes; else 0 */
	const char *runtime_directory, *build_directory;
	bool disable_cache, poison_cache, clean_cache;

	struct deploy_options deploy;
	const char *vm; /* NULL: run here; "": in a guest of the target kernel */
	const char *cpus, *cgroup;
	const char *command;
	struct output_options output;
	bool flight_recorder;
	int64_t target_pid, namespace_pid, timeout_ms, buffer_mb;
	struct strings assignments;
};

/* Whether editor/ has the answer. */
static inline bool options_ask_editor(const struct options *options)
{
	return options->language_server || options->format || options->doc ||
	       options->dump_reference || options->point_to_complete;
}

bool options_parse(struct options *options, struct arena *arena, char **argv);

/* The same with no rc file. */
bool options_parse_words(struct options *options, struct arena *arena, struct strings words);

/* As flags_spell(). */
struct strings options_spell(const struct options *options);

void options_print_help(void);

#endif
