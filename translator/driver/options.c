// SPDX-License-Identifier: GPL-2.0-or-later
#include "driver/options.h"

#include "common/flags.h"
#include "common/module_file.h"

#define FIELD(name) offsetof(struct options, name)

static const struct flag flags[] = {
	{ 'e', NULL, "SCRIPT", FLAG_TEXT, FIELD(script_text), "run this text instead of a file" },
	{ 'c', NULL, "COMMAND", FLAG_TEXT, FIELD(command),
	  "run a command as target(), and end when it does" },
	{ 'x', NULL, "PID", FLAG_NUMBER, FIELD(target_pid), "make this process target()" },
	{ 'T', NULL, "SECONDS", FLAG_NUMBER, FIELD(timeout), "end after this long" },
	{ 'o', NULL, "FILE", FLAG_TEXT, FIELD(output_path), "write the output to a file" },
	{ 's', NULL, "MEGABYTES", FLAG_NUMBER, FIELD(buffer_mb),
	  "the size of each CPU's output buffer" },
	{ 'G', NULL, "NAME=VALUE", FLAG_LIST, FIELD(assignments), "set a global" },
	{ 0, "vm", "[RELEASE]", FLAG_TEXT, FIELD(vm), "run in a throwaway guest of the kernel" },

	{ 'l', NULL, "POINT", FLAG_TEXT, FIELD(list_point), "list the probe points that match" },
	{ 'L', NULL, "POINT", FLAG_TEXT, FIELD(list_variables_point),
	  "list them with their variables" },
	{ 'p', NULL, "PASS", FLAG_NUMBER, FIELD(last_pass),
	  "stop after 1 parse, 2 analyse, 3 translate or 4 build" },
	{ 'I', NULL, "FOLDER", FLAG_LIST, FIELD(tapset_directories), "look for tapsets here too" },
	{ 'D', NULL, "NAME=VALUE", FLAG_LIST, FIELD(emit.defines),
	  "set a limit, or define a C macro" },
	{ 'g', NULL, NULL, FLAG_SWITCH, FIELD(guru), "guru mode: allow embedded C and writes" },
	{ 'u', NULL, NULL, FLAG_SWITCH, FIELD(unoptimised), "keep unused code" },
	{ 'w', NULL, NULL, FLAG_SWITCH, FIELD(hide_warnings), "hide warnings" },
	{ 'W', NULL, NULL, FLAG_SWITCH, FIELD(warnings_are_errors), "treat warnings as errors" },
	{ 0, "skip-badvars", NULL, FLAG_SWITCH, FIELD(skip_bad_variables),
	  "read an unknown $variable as 0" },
	{ 0, "suppress-handler-errors", NULL, FLAG_SWITCH, FIELD(emit.suppress_errors),
	  "count run-time errors, and go on" },
	{ 0, "suppress-time-limits", NULL, FLAG_SWITCH, FIELD(emit.suppress_time_limits),
	  "lift MAXACTION and the overload guard (needs -g)" },

	{ 'r', NULL, "RELEASE", FLAG_TEXT, FIELD(kernel.release),
	  "build for this kernel release, or build tree" },
	{ 'a', NULL, "ARCH", FLAG_TEXT, FIELD(kernel.arch), "build for this architecture" },
	{ 0, "sysroot", "FOLDER", FLAG_TEXT, FIELD(kernel.sysroot),
	  "look for the target's files under this folder" },
	{ 'B', NULL, "NAME=VALUE", FLAG_LIST, FIELD(make_arguments), "pass this to kbuild" },
	{ 'm', NULL, "NAME", FLAG_TEXT, FIELD(module_name),
	  "name the module, and keep it as NAME.ko" },
	{ 'k', NULL, NULL, FLAG_SWITCH, FIELD(keep_directory), "keep the build folder" },
	{ 0, "plain-kbuild", NULL, FLAG_SWITCH, FIELD(plain_kbuild),
	  "build with make alone, and no cached part" },

	{ 'v', NULL, NULL, FLAG_COUNTER, FIELD(verbosity),
	  "say more, starting with each pass's time" },
	{ 'V', "version", NULL, FLAG_SWITCH, FIELD(show_version), "show the version" },
	{ 'h', "help", NULL, FLAG_SWITCH, FIELD(show_help), "show this help" },
	{},
};

void options_print_help(void)
{
	puts("Usage: stap [OPTION...] FILE [ARGUMENT...]\n"
	     "       stap [OPTION...] -e SCRIPT [ARGUMENT...]\n"
	     "Runs a SystemTap script in the kernel. A FILE of - is the standard input.\n");
	flags_print_help(stdout, flags);
}

static bool choose_script(struct options *options)
{
	const char *point = options->list_variables_point ?: options->list_point;
	struct strings *words = &options->arguments;

	if (point && options->script_text)
		return complain("-l and -L take no script");
	if (point)
		options->script_text = arena_printf(options->arena, "probe %s {}", point);
	if (options->script_text)
		return true;
	if (!words->count)
		return complain("give a script, as a file or with -e; --help lists the options");
	options->script_path = words->items[0];
	*words = (struct strings){ words->items + 1, words->count - 1 };
	return true;
}

static bool check_options(struct options *options)
{
	if (options->last_pass < PASS_PARSE || options->last_pass > PASS_RUN)
		return complain("-p takes a pass from 1 to 5");
	if (options->command && options->target_pid)
		return complain("-c and -x cannot be used together");
	if (options->vm && options->target_pid)
		return complain(
			"-x names a process on this host, which a guest cannot see; use -c");
	if (options->hide_warnings && options->warnings_are_errors)
		return complain("-w and -W cannot be used together");
	if (options->emit.suppress_time_limits && !options->guru)
		return complain("--suppress-time-limits needs guru mode (-g)");
	if (options->module_name && ends_with(options->module_name, ".ko"))
		options->module_name = arena_strndup(options->arena, options->module_name,
						     strlen(options->module_name) - 3);
	if (options->module_name && !module_name_is_valid(options->module_name))
		return complain("a module's name is 1 to %d letters, digits and underscores",
				MODULE_NAME_MAX);
	if (options->vm && *options->vm && options->kernel.release &&
	    !streq(options->vm, options->kernel.release))
		return complain("-r and --vm name different kernels");
	if (options->vm && *options->vm)
		options->kernel.release = options->vm;
	options->kernel.any_will_do = options->vm;
	return true;
}

bool options_parse(struct options *options, struct arena *arena, int argc, char **argv)
{
	*options = (struct options){ arena, PASS_RUN };
	if (!flags_parse(arena, flags, options, argc, argv, &options->arguments))
		return false;
	return options->show_help || options->show_version ||
	       (check_options(options) && choose_script(options));
}
