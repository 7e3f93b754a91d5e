// SPDX-License-Identifier: GPL-2.0-or-later
#include "deploy/toolbox.h"

#include <errno.h>
#include <stdio.h>

#include "common/child.h"
#include "common/file.h"
#include "common/install.h"
#include "driver/tools.h"

static bool bundle_tool(const struct options *options, const char *name)
{
	struct arena *arena = options->arena;
	struct strings given = options_spell(options), argv = {};

	vec_push(arena, &argv, install_program(arena, "stap"));
	vec_for_each(word, &given)
		if (!starts_with(word, "--bundle="))
			vec_push(arena, &argv, word);
	strings_add(arena, &argv,
		    arena_printf(arena, "--bundle=%s/%s.bundle", options->deploy.bundle, name),
		    name);
	return !child_run(&(struct child){ .argv = argv.items });
}

bool bundle_toolbox(const struct options *options)
{
	struct arena *arena = options->arena;
	struct strings names = tool_names(arena), need_arguments = {}, failed = {};

	if (!make_directories(options->deploy.bundle, 0777))
		return complain("cannot make the folder %s: %s", options->deploy.bundle,
				strerror(errno));
	vec_for_each(name, &names) {
		if (tool_line(arena, tool_path(arena, name), "Arguments"))
			vec_push(arena, &need_arguments, name);
		else if (!bundle_tool(options, name))
			vec_push(arena, &failed, name);
	}
	if (need_arguments.count)
		complain(
			"these are built for the function or the command that they are given, so bundle each alone: %s",
			strings_join(arena, &need_arguments, ", "));
	return !failed.count || complain("these have no bundle, for the reasons above: %s",
					 strings_join(arena, &failed, ", "));
}
