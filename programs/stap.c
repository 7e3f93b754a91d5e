// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>

#include "deploy/deploy.h"
#include "driver/compilation.h"
#include "driver/tools.h"
#include "editor/commands.h"
#include "probes/pmu/events.h"

/* Trees are walked by recursion, and both their depth and that of calls are limited to fit this. */
#define STACK_WANTED ((rlim_t)64 << 20)

static void allow_deep_recursion(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_STACK, &limit) || limit.rlim_cur >= STACK_WANTED)
		return;
	limit.rlim_cur = MIN(STACK_WANTED, limit.rlim_max);
	setrlimit(RLIMIT_STACK, &limit);
}

int main(int argc UNUSED, char **argv)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct options options;
	int status = 0;

	allow_deep_recursion();
	if (!options_parse(&options, &arena, argv))
		return 1;
	if (options.show_help && options.is_example && options.arguments.count)
		status = !tool_print_help(&arena, options.arguments.items[0]);
	else if (options.show_help)
		options_print_help();
	else if (options.show_version)
		printf("Tapwright stap %s (SystemTap language version %s)\n", PACKAGE_VERSION,
		       LANGUAGE_VERSION);
	else if (options_ask_editor(&options))
		status = editor_answer(&options);
	else if (options.is_example && !options.script_path && !options.script_text &&
		 !options.deploy.bundle)
		tools_list(&arena);
	else if (options.list_events)
		status = !events_list(&arena, options.list_events, options.kernel.arch,
				      options.pmu_model);
	else if (options.interactive && !options.interactive_script)
		status = run_interactively(&options);
	else
		status = deploy(&options);
	if (fflush(stdout) || ferror(stdout))
		return !complain("cannot write the output: %s", strerror(errno));
	return status;
}
