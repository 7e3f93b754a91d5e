// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/file.h"
#include "common/signals.h"
#include "staprun/session.h"

static bool run_loaded(const struct run_options *options, struct module *module,
		       struct command *command)
{
	const char *path = options->output_path;
	int file CLEANUP(close_fd) =
		path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;

	if (path && file < 0)
		return complain("cannot write %s: %s", path, strerror(errno));
	return session_run(options, module, command, path ? file : STDOUT_FILENO);
}

static bool run(const struct run_options *options, struct arena *arena)
{
	struct command command = { .gate = -1 };
	struct module module;
	bool fine;

	/* From here on a signal ends the session in good order, and never strands the module. */
	block_ending_signals();
	signal(SIGPIPE, SIG_IGN);
	fine = module_read(&module, arena, options->module_path) &&
	       command_prepare(&command, options->command) && module_load(&module) &&
	       run_loaded(options, &module, &command);
	command_stop(&command);
	return module_close(&module) && fine;
}

int main(int argc, char **argv)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct run_options options;

	if (!run_options_parse(&options, &arena, argc, argv))
		return 1;
	if (options.show_help)
		run_options_print_help();
	else if (options.show_version)
		printf("Tapwright staprun %s\n", PACKAGE_VERSION);
	else
		return !run(&options, &arena);
	return 0;
}
