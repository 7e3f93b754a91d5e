// SPDX-License-Identifier: GPL-2.0-or-later
/* The last pass: staprun, here or in a guest. */
#include <inttypes.h>
#include <unistd.h>

#include "common/file.h"
#include "common/install.h"
#include "common/profile_file.h"
#include "driver/compilation.h"
#include "driver/output_modes.h"
#include "launch/local.h"

static void add_number(struct arena *arena, struct strings *argv, const char *flag, int64_t number)
{
	if (number)
		strings_add(arena, argv, flag, arena_printf(arena, "%" PRId64, number));
}

struct strings staprun_options(const struct options *options, const struct output_options *output)
{
	struct arena *arena = options->arena;
	struct strings argv = {};

	for (int i = 1; i < options->verbosity + options->pass_verbosity[PASS_RUN]; i++)
		strings_add(arena, &argv, "-v");
	if (options->colour)
		strings_add(arena, &argv, "-C", options->colour);
	if (options->hide_warnings)
		strings_add(arena, &argv, "-w");
	if (options->command)
		strings_add(arena, &argv, "-c", options->command);
	output_modes_add_arguments(arena, output, &argv);
	if (options->cpus)
		strings_add(arena, &argv, "--cpu", options->cpus);
	if (options->cgroup)
		strings_add(arena, &argv, "--cgroup", options->cgroup);
	add_number(arena, &argv, "-x", options->target_pid);
	add_number(arena, &argv, "-N", options->namespace_pid);
	if (options->timeout_ms)
		strings_add(arena, &argv, "--timeout",
			    arena_printf(arena, "%" PRId64 ".%03" PRId64,
					 options->timeout_ms / 1000, options->timeout_ms % 1000));
	add_number(arena, &argv, "-b", options->buffer_mb);
	if (options->deploy.metrics)
		strings_add(arena, &argv, "--metrics", options->deploy.metrics);
	return argv;
}

static struct strings staprun_command(const struct compilation *compilation,
				      const struct output_options *output)
{
	struct strings argv = {}, flags = staprun_options(compilation->options, output);
	struct arena *arena = compilation->arena;

	strings_add(arena, &argv, install_program(arena, "staprun"));
	vec_extend(arena, &argv, &flags);
	strings_add(arena, &argv, "--", compilation->module_path);
	vec_extend(arena, &argv, &compilation->options->assignments);
	return argv;
}

static bool finish_profile(struct compilation *compilation, const char *path)
{
	struct metadata metadata;
	STRBUF(module);

	return !path || !file_read(compilation->module_path, &module) ||
	       module_file_metadata(compilation->arena, &module, &metadata) ||
	       profile_file_finish(compilation->arena, &metadata, path);
}

static bool run_in_guest(struct compilation *compilation)
{
	struct guest_output output;
	const char *text_path;
	struct guest guest = { .arena = compilation->arena,
			       .kernel = &compilation->kernel,
			       .directory = compilation->directory,
			       .relays_input = compilation->options->command ||
					       compilation->probe_context.reads_input,
			       /* An emulated PMU needs a CPU to itself. */
			       .cpus = compilation->kernel.arch == arch_of_host() ? 2 : 1,
			       .memory_mb = 2048 };

	/* The guest has its own /run and /dev, where the temporary folder may be. */
	if (starts_with(compilation->directory, "/run/") ||
	    starts_with(compilation->directory, "/dev/"))
		return complain("a guest cannot see %s; set TMPDIR to another folder",
				compilation->directory);
	if (!guest_output_open(&output, &compilation->options->output, &guest))
		return false;
	guest.command = staprun_command(compilation, &output.inside);
	compilation->status = guest_run(&guest);
	text_path = output.text.name ? arena_strdup(compilation->arena, output.text.name) : NULL;
	return guest_output_collect(&output, &guest) && finish_profile(compilation, text_path);
}

bool run_module(struct compilation *compilation)
{
	struct strings argv = staprun_command(compilation, &compilation->options->output);

	if (compilation->options->vm)
		return run_in_guest(compilation);
	compilation->status = launch_local(&argv);
	return true;
}
