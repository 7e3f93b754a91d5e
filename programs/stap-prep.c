// SPDX-License-Identifier: GPL-2.0-or-later
/* stap-prep: says what this host lacks to build and load modules for a kernel, and installs it. */
#include <fcntl.h>
#include <unistd.h>

#include "common/file.h"
#include "common/flags.h"
#include "common/install.h"
#include "deploy/prerequisites.h"
#include "target/toolchain.h"

struct prep_options {
	struct kernel_choice kernel;
	const char *make_folder;
	bool install, fills_cache, wants_dwarf, show_help, show_version;
};

#define FIELD(name) offsetof(struct prep_options, name)

static const struct flag flags[] = {
	{ 'r', NULL, "RELEASE", FLAG_TEXT, FIELD(kernel.release),
	  "the kernel, as for stap (the running one)" },
	{ 'a', NULL, "ARCH", FLAG_TEXT, FIELD(kernel.arch), "its architecture" },
	{ 0, "install", NULL, FLAG_SWITCH, FIELD(install),
	  "install the packages that are lacking" },
	{ 0, "fill-cache", NULL, FLAG_SWITCH, FIELD(fills_cache),
	  "compile the runtime now, so that first scripts are quick" },
	{ 0, "debuginfo", NULL, FLAG_SWITCH, FIELD(wants_dwarf),
	  "count the debug package as needed" },
	{ 0, "make", "FOLDER", FLAG_TEXT, FIELD(make_folder),
	  "run kbuild on another module's sources, as stap would" },
	{ 'V', "version", NULL, FLAG_SWITCH, FIELD(show_version), "show the version" },
	{ 'h', "help", NULL, FLAG_SWITCH, FIELD(show_help), "show this help" },
	{},
};

/* The command that installs what is lacking; empty if no package would help. */
static struct strings install_command(struct arena *arena, const struct prerequisites *found)
{
	enum package_manager manager =
		!find_program(arena, "apt-get") && find_program(arena, "dnf") ? PACKAGES_DNF :
										PACKAGES_APT;
	struct strings packages = {}, argv = {};

	vec_for_each(item, found)
		if (item.standing == PREREQUISITE_LACKING && item.packages[manager])
			vec_push(arena, &packages, item.packages[manager]);
	if (!packages.count)
		return argv;
	if (manager == PACKAGES_APT)
		strings_add(arena, &argv, "apt-get", "install", "-y", "--no-install-recommends",
			    "--");
	else
		strings_add(arena, &argv, "dnf", "install", "-y", "--");
	vec_extend(arena, &argv, &packages);
	return argv;
}

/* Returns whether nothing is lacking. */
static bool report(struct arena *arena, const struct prerequisites *found)
{
	static const char *const standings[] = {
		[PREREQUISITE_MET] = "ok",
		[PREREQUISITE_NOTED] = "note",
		[PREREQUISITE_LACKING] = "LACKING",
	};
	struct strings command = install_command(arena, found);
	bool is_ready = true;

	vec_for_each(item, found) {
		printf("%-8s %-14s %s\n", standings[item.standing], item.name, item.detail);
		is_ready &= item.standing != PREREQUISITE_LACKING;
	}
	if (command.count)
		fputs("\nstap-prep --install would run:", stdout);
	vec_for_each(word, &command)
		printf(" %s%s", strchr(word, ' ') ? shell_quoted(arena, word) : word,
		       word_at + 1 == command.count ? "\n" : "");
	return is_ready;
}

static bool survey(struct arena *arena, const struct prep_options *options,
		   struct prerequisites *found)
{
	struct kernel kernel;
	struct debuginfo info CLEANUP(debuginfo_deinit) = { .kernel = &kernel };

	if (!kernel_open(&kernel, arena, &(struct cache){ .arena = arena }, &options->kernel))
		return false;
	*found = check_prerequisites(&info, options->wants_dwarf);
	return true;
}

static void discard_output(void *data UNUSED)
{
	dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
}

/* Between them, these use the parts of the runtime that most scripts do. */
static bool fill_cache(struct arena *arena, const struct kernel_choice *kernel)
{
	static const char *const scripts[][2] = {
		{ "-e",
		  "probe syscall.* { println(argstr) } probe syscall.*.return { print(retstr) }" },
		{ "-e", "probe timer.profile { print_backtrace(); print_ubacktrace() }" },
		{ "--example", "execsnoop" },
		{ "--example", "biolatency" },
		{ "--example", "tcplife" },
		{ "--example", "profile" },
		{ "--example", "threadsnoop" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
		struct strings argv = {};

		strings_add(arena, &argv, install_program(arena, "stap"), "-p4", scripts[i][0],
			    scripts[i][1]);
		if (kernel->release)
			strings_add(arena, &argv, "-r", kernel->release);
		if (kernel->arch)
			strings_add(arena, &argv, "-a", kernel->arch);
		printf("filling the cache: %zu of %zu\n", i + 1, ARRAY_SIZE(scripts));
		fflush(stdout);
		if (child_run(&(struct child){ .argv = argv.items, .prepare = discard_output }))
			return complain("the cache is only partly filled");
	}
	return true;
}

static bool prepare(struct arena *arena, const struct prep_options *options)
{
	struct prerequisites found;

	if (!survey(arena, options, &found))
		return false;
	/* Only the headers say which compiler is needed, and whether the debug package is. */
	for (int round = 0; options->install && round < 2; round++) {
		struct strings command = install_command(arena, &found);

		if (!command.count)
			break;
		if (child_run(&(struct child){ .argv = command.items }))
			return complain("%s failed%s", command.items[0],
					geteuid() ? "; it needs root" : "");
		if (!survey(arena, options, &found))
			return false;
	}
	return report(arena, &found);
}

static int run_make(struct arena *arena, const struct prep_options *options,
		    const struct strings *arguments)
{
	const char *folder = path_resolve(arena, options->make_folder);
	struct strings argv;
	struct kernel kernel;
	struct child make;

	if (!folder)
		return !complain("there is no folder %s", options->make_folder);
	if (!kernel_open(&kernel, arena, &(struct cache){ .arena = arena }, &options->kernel))
		return 1;
	if (!kernel.build_directory)
		return !complain("%s", kernel_missing_headers(&kernel));
	argv = toolchain_make(&kernel, folder, "-s", arguments);
	make = toolchain_child(&kernel, folder, &argv);
	make.log = NULL;
	return child_run(&make);
}

int main(int argc, char **argv)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct prep_options options = {};
	struct strings words = {};

	if (!flags_parse(&arena, flags, &options, argc, argv, &words))
		return 1;
	if (options.show_help) {
		puts("Usage: stap-prep [OPTION...] [RELEASE]\n"
		     "       stap-prep [OPTION...] --make FOLDER [-- MAKE-ARGUMENT...]\n"
		     "Says what this host lacks to build and load modules for a kernel.\n");
		flags_print_help(stdout, flags);
		return 0;
	}
	if (options.show_version)
		return printf("Tapwright stap-prep %s\n", PACKAGE_VERSION) < 0;
	if (options.make_folder)
		return run_make(&arena, &options, &words);
	if (words.count + !!options.kernel.release > 1)
		return !complain("name one kernel");
	if (words.count)
		options.kernel.release = words.items[0];
	bool is_ready = prepare(&arena, &options);

	/* A host that only builds need not be able to load. */
	return !(options.fills_cache ? fill_cache(&arena, &options.kernel) : is_ready);
}
