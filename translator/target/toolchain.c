// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/toolchain.h"

#include <stdlib.h>

#include "common/file.h"

#define PREFIX_SETTING "CROSS_COMPILE="

static const char *cross_prefix(const struct kernel *kernel)
{
	const struct strings *given = &kernel->make_arguments;

	for (size_t i = given->count; i--;)
		if (starts_with(given->items[i], PREFIX_SETTING))
			return given->items[i] + strlen(PREFIX_SETTING);
	if (kernel->arch == arch_of_host())
		return "";
	return arena_printf(kernel->arena, "%s-linux-gnu-", kernel->arch->machine);
}

struct strings toolchain_make(const struct kernel *kernel, const char *folder, const char *goal,
			      const struct strings *settings)
{
	struct arena *arena = kernel->arena;
	const char *prefix = cross_prefix(kernel);
	struct strings argv = {};

	strings_add(arena, &argv, "make", "-s", "-C", kernel->build_directory,
		    arena_printf(arena, "M=%s", folder),
		    arena_printf(arena, "ARCH=%s", kernel->arch->kbuild_name), goal);
	if (*prefix)
		strings_add(arena, &argv, arena_printf(arena, PREFIX_SETTING "%s", prefix));
	vec_extend(arena, &argv, settings);
	vec_extend(arena, &argv, &kernel->make_arguments);
	return argv;
}

static void set_environment(void *folder)
{
	/* The cache's keys do not cover these, and an outer make's would confuse kbuild. */
	static const char *const names[] = {
		"MAKEFLAGS", "MFLAGS",	  "MAKELEVEL",	   "ARCH",	    "CROSS_COMPILE",
		"KCFLAGS",   "KCPPFLAGS", "KBUILD_OUTPUT", "KBUILD_EXTMOD", "KBUILD_EXTRA_SYMBOLS",
		"LLVM"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		unsetenv(names[i]);
	setenv("TMPDIR", folder, 1);
	/* The log is read. */
	setenv("LC_ALL", "C", 1);
	setenv("LC_MESSAGES", "C", 1);
}

struct child toolchain_child(const struct kernel *kernel, const char *folder,
			     const struct strings *argv)
{
	return (struct child){ argv->items, .log = path_join(kernel->arena, folder, "log"),
			       .wait_for_descendants = true, .prepare = set_environment,
			       .data = arena_strdup(kernel->arena, folder) };
}

const char *toolchain_user_compiler(const struct kernel *kernel)
{
	return arena_printf(kernel->arena, "%sgcc", cross_prefix(kernel));
}
