// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/profile_file.h"

#include <sys/stat.h>

#include "common/child.h"
#include "common/install.h"

static const struct {
	const char *ending, *format;
} formats[] = {
	{ .ending = ".svg", .format = "flamegraph" }, { .ending = ".html", .format = "flamegraph" },
	{ .ending = ".pprof", .format = "pprof" },    { .ending = ".pb.gz", .format = "pprof" },
	{ .ending = ".pb", .format = "pprof" },	      { .ending = ".folded", .format = "folded" },
};

bool profile_file_finish(struct arena *arena, const struct metadata *metadata, const char *path)
{
	const char *unit = metadata_get(metadata, "profile");
	struct strings argv = {};
	struct stat status;

	if (!unit || !path || stat(path, &status) || !S_ISREG(status.st_mode))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(formats) && !argv.count; i++)
		if (ends_with(path, formats[i].ending))
			strings_add(arena, &argv, install_program(arena, "stap-convert"), "--to",
				    formats[i].format, "--unit", unit, "-o", path, "--", path);
	return !argv.count || !child_run(&(struct child){ .argv = argv.items }) ||
	       complain("%s has the profile as folded text", path);
}
