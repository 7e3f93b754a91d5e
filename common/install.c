// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/install.h"

#include "common/file.h"

static const char *program_directory(struct arena *arena)
{
	return path_directory(arena, path_resolve(arena, "/proc/self/exe") ?: BINDIR "/stap");
}

const char *install_data_directory(struct arena *arena)
{
	const char *programs = program_directory(arena);
	/* configure leaves this link to the sources in a build tree. */
	const char *sources = path_resolve(arena, path_join(arena, programs, "../.sources"));

	return sources									     ?:
		       path_resolve(arena, path_join(arena, programs, "../share/tapwright")) ?:
		       PKGDATADIR;
}

const char *install_program(struct arena *arena, const char *name)
{
	return path_join(arena, program_directory(arena), name);
}
