// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "staprun/daemon.h"
#include "staprun/detached.h"
#include "staprun/load/broker.h"
#include "staprun/load/coverage.h"
#include "staprun/load/host.h"
#include "staprun/load/info.h"
#include "staprun/load/kernel_calls.h"
#include "staprun/metrics.h"
#include "staprun/session.h"

/* An option that sets a tapset's global has nothing to do if the script does not use it. */
static bool set_if_present(struct run_options *options, const struct module *module,
			   const char *global, const char *value)
{
	struct strings globals = metadata_get_all(module->arena, &module->metadata, "global");
	struct strings assignments = {};

	if (!strings_contain(&globals, global))
		return false;
	vec_push(module->arena, &assignments,
		 arena_printf(module->arena, "%s=%s", strchr(global, ' ') + 1, value));
	vec_extend(module->arena, &assignments, &options->assignments);
	options->assignments = assignments;
	return true;
}

static bool adapt_to_options(struct run_options *options, struct module *module)
{
	const char *colon = strchr(options->remote ?: "", ':');

	if (options->remote && !colon)
		return complain("-r takes NUMBER:URI");
	if (colon) {
		set_if_present(
			options, module, "long __remote_id",
			arena_strndup(module->arena, options->remote, colon - options->remote));
		set_if_present(options, module, "string __remote_uri", colon + 1);
	}
	if (options->monitor_seconds &&
	    !set_if_present(options, module, "long __monitor_interval",
			    arena_printf(module->arena, "%d", (int)options->monitor_seconds)))
		return complain("-M needs a module that was built with stap --monitor");
	return !options->rename || rename_uniquely(module->arena, &module->image);
}

static bool run(struct run_options *options, struct arena *arena)
{
	struct command command = { .gate = -1 };
	struct metrics metrics = { -1 };
	struct module module;
	bool fine = options->piped ?
			    module_receive(&module, arena) :
			    module_read(&module, arena,
					host_find_module(arena, options->module_path, NULL));

	/* From here on a signal ends the session in good order, and never strands the module. */
	output_block_signals();
	signal(SIGPIPE, SIG_IGN);
	detached_clear_orphans(arena);
	fine = fine && adapt_to_options(options, &module) &&
	       command_prepare(&command, options->command) &&
	       metrics_listen(&metrics, &module, options->metrics) && module_load(&module) &&
	       metrics_serve(&metrics, &module) && session_run(options, &module, &command);
	metrics_stop(&metrics);
	command_stop(&command);
	return module_close(&module) && fine;
}

static bool check_combination(const struct run_options *options)
{
	if (options->output.attach && (options->metrics || options->rename || options->remote ||
				       options->monitor_seconds || options->piped))
		return complain(
			"--metrics, --piped, -M, -R and -r are for starting a script, not for -A or -d");
	if (options->output.load_only && options->metrics)
		return complain("--metrics needs staprun to stay, which -L does not; use -D");
	return true;
}

int main(int argc, char **argv)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct run_options options;

	if (!broker_start() || !run_options_parse(&options, &arena, argc, argv) ||
	    !check_combination(&options))
		return 1;
	if (options.show_help)
		run_options_print_help();
	else if (options.show_version)
		printf("Tapwright staprun %s\n", PACKAGE_VERSION);
	else if (options.info)
		return !info_print(&arena, host_find_module(&arena, options.module_path, NULL));
	else if (options.covers)
		return !coverage_print(&arena, options.module_path, options.covers);
	else if (options.output.daemon && !daemon_start())
		return 1;
	else if (options.output.attach)
		return !detached_run(&options, &arena);
	else
		return !run(&options, &arena);
	return 0;
}
