/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run of stap: what each pass leaves for the next. */
#ifndef TW_DRIVER_COMPILATION_H
#define TW_DRIVER_COMPILATION_H

#include "driver/options.h"

struct compilation {
	struct arena *arena;
	struct options *options;
	struct diagnostics diag;
	struct cache cache;
	struct kernel kernel;
	struct debuginfo debuginfo;
	struct parse_settings parse_settings;
	struct library library;
	const struct unit *script; /* the main one, and not those from -E */
	struct probe_context probe_context;
	struct program program;
	const char *code;
	const char *directory; /* temporary; NULL until the build */
	const char *module_path;
	int verbosity; /* of the current pass */
	int status; /* of the run */
};

/* passes.c: runs the passes that the options ask for, and returns the exit status. */
int compile_and_run(struct options *options);

/* Its first steps, for what only reads scripts. Close one even if it failed to open. */
bool compilation_open(struct compilation *compilation, struct options *options);
void compilation_load_library(struct compilation *compilation);
void compilation_prepare_analysis(struct compilation *compilation, bool listing);
void compilation_close(struct compilation *compilation);

/* builder.c: @module stays empty if the passes asked for make none. */
bool builder_run(struct compilation *compilation, struct strbuf *module, const char **key);
bool builder_hand_over(const struct compilation *compilation, const struct strbuf *module,
		       const char *key);

/* listing.c */
bool list_probe_points(struct compilation *compilation);
void print_program(const struct program *program);

/* dump.c */
void dump_library(struct compilation *compilation);

/* timing.c */
void add_timing_probes(struct compilation *compilation);

/* coverage.c */
bool record_coverage(struct compilation *compilation);

/* interactive.c */
int run_interactively(const struct options *options);

/* run.c */
bool run_module(struct compilation *compilation);

/* staprun's options that follow from stap's, up to the module. */
struct strings staprun_options(const struct options *options, const struct output_options *output);

#endif
