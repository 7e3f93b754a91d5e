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

/* What the headers were unpacked into, even if the build tree is made of links to them; or NULL. */
static const char *unpacked_root(const struct kernel *kernel)
{
	struct arena *arena = kernel->arena;
	const char *path =
		path_resolve(arena, path_join(arena, kernel->build_directory ?: "", "Makefile"));
	const char *inside = path ? strstr(path, "/usr/src/") : NULL;

	return inside && inside != path ? arena_strndup(arena, path, inside - path) : NULL;
}

/* A file of the tools that came with another suite's kernel; or NULL. */
static const char *own_tool(const struct kernel *kernel, const char *name)
{
	const char *path =
		arena_printf(kernel->arena, "%s/toolchain/%s", unpacked_root(kernel) ?: "", name);

	return file_exists(path) ? path : NULL;
}

/* Debian's makefile names its other half by the path that it has once installed. */
static void add_unpacked_makefile(const struct kernel *kernel, struct strings *argv)
{
	struct arena *arena = kernel->arena;
	const char *text =
		file_read_text(arena, path_join(arena, kernel->build_directory, "Makefile"));
	const char *line = text ? strstr(text, "include /usr/src/") : NULL;
	const char *root = unpacked_root(kernel);

	if (!line || !root)
		return;
	line += strlen("include ");
	strings_add(arena, argv, "-f",
		    arena_printf(arena, "%s%.*s", root, (int)strcspn(line, "\n"), line));
	if (strstr(text, "KBUILD_OUTPUT"))
		strings_add(arena, argv,
			    arena_printf(arena, "KBUILD_OUTPUT=%s", kernel->build_directory));
}

static const char *clang_version(const struct kernel *kernel)
{
	long version = strtol(table_get(&kernel->config, "CONFIG_CLANG_VERSION") ?: "", NULL, 10);

	return arena_printf(kernel->arena, "-%ld", version / 10000);
}

/* Such as "-16", unless this host has only a clang with no version in its name. */
static const char *clang_suffix(const struct kernel *kernel)
{
	const char *suffix = clang_version(kernel);

	if (toolchain_find(kernel, arena_printf(kernel->arena, "clang%s", suffix)))
		return suffix;
	return toolchain_find(kernel, "clang") ? "" : suffix;
}

/* Debian's and Ubuntu's headers ask for the version that built them, and others for any. */
static const char *gcc_name(const struct kernel *kernel)
{
	const char *text = table_get(&kernel->config, "CONFIG_CC_VERSION_TEXT") ?: "";
	const char *name = strstr(arena_strndup(kernel->arena, text, strcspn(text, " ")), "gcc");

	if (!name || !strstr(kernel->build_directory, "/linux-headers-"))
		name = "gcc";
	return arena_printf(kernel->arena, "%s%s", cross_prefix(kernel), name);
}

struct strings toolchain_programs(const struct kernel *kernel)
{
	struct arena *arena = kernel->arena;
	struct strings programs = {};

	if (!kernel_has_option(kernel, "CONFIG_CC_IS_CLANG")) {
		vec_push(arena, &programs, gcc_name(kernel));
		return programs;
	}
	vec_push(arena, &programs, arena_printf(arena, "clang%s", clang_suffix(kernel)));
	if (kernel_has_option(kernel, "CONFIG_LD_IS_LLD"))
		vec_push(arena, &programs, arena_printf(arena, "ld.lld%s", clang_suffix(kernel)));
	return programs;
}

static void add_clang(const struct kernel *kernel, struct strings *argv)
{
	struct arena *arena = kernel->arena;
	const char *suffix = clang_suffix(kernel);

	if (kernel_has_option(kernel, "CONFIG_LD_IS_LLD"))
		strings_add(arena, argv, arena_printf(arena, "LLVM=%s", *suffix ? suffix : "1"));
	else
		strings_add(arena, argv, arena_printf(arena, "CC=clang%s", suffix));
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
	add_unpacked_makefile(kernel, &argv);
	if (*prefix)
		strings_add(arena, &argv, arena_printf(arena, PREFIX_SETTING "%s", prefix));
	if (kernel_has_option(kernel, "CONFIG_CC_IS_CLANG"))
		add_clang(kernel, &argv);
	vec_extend(arena, &argv, settings);
	vec_extend(arena, &argv, &kernel->make_arguments);
	return argv;
}

const char *toolchain_find(const struct kernel *kernel, const char *program)
{
	return own_tool(kernel, program) ?: find_program(kernel->arena, program);
}

struct environment {
	const char *folder;
	const char *path; /* or NULL */
};

static void set_environment(void *data)
{
	/* The cache's keys do not cover these, and an outer make's would confuse kbuild. */
	static const char *const names[] = {
		"MAKEFLAGS", "MFLAGS",	  "MAKELEVEL",	   "ARCH",	    "CROSS_COMPILE",
		"KCFLAGS",   "KCPPFLAGS", "KBUILD_OUTPUT", "KBUILD_EXTMOD", "KBUILD_EXTRA_SYMBOLS",
		"LLVM"
	};
	const struct environment *environment = data;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		unsetenv(names[i]);
	setenv("TMPDIR", environment->folder, 1);
	if (environment->path)
		setenv("PATH", environment->path, 1);
	/* The log is read. */
	setenv("LC_ALL", "C", 1);
	setenv("LC_MESSAGES", "C", 1);
}

struct child toolchain_child(const struct kernel *kernel, const char *folder,
			     const struct strings *argv)
{
	struct arena *arena = kernel->arena;
	struct environment *environment =
		arena_new(arena, struct environment, .folder = arena_strdup(arena, folder));
	const char *own = own_tool(kernel, "");

	if (own)
		environment->path = arena_printf(arena, "%s:%s", path_resolve(arena, own),
						 getenv("PATH") ?: "/usr/bin:/bin");
	return (struct child){ .argv = argv->items,
			       .log = path_join(arena, folder, "log"),
			       .wait_for_descendants = true,
			       .prepare = set_environment,
			       .data = environment };
}

const char *toolchain_user_compiler(const struct kernel *kernel)
{
	return arena_printf(kernel->arena, "%sgcc", cross_prefix(kernel));
}
