// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/options.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "common/flags.h"
#include "common/word_file.h"
#include "runtime/shared/abi.h"

#define FIELD(name) offsetof(struct run_options, name)

static bool check_colour(void *options UNUSED, const char *when)
{
	return streq(when, "never") || streq(when, "always") || streq(when, "auto") ||
	       complain("-C takes never, always or auto; not '%s'", when);
}

static const struct flag flags[] = {
	{ 'c', NULL, "COMMAND", FLAG_TEXT, FIELD(command),
	  "run a command as target(), and end when it does" },
	{ 'x', NULL, "PID", FLAG_NUMBER, FIELD(target_pid),
	  "make this process target(), and end when it does" },
	{ 'N', NULL, "PID", FLAG_NUMBER, FIELD(namespace_pid),
	  "have the ns_* functions use this process's namespaces" },
	{ 0, "cpu", "LIST", FLAG_TEXT, FIELD(cpus), "probe only these CPUs, such as 0,2-3" },
	{ 0, "cgroup", "PATH", FLAG_TEXT, FIELD(cgroup),
	  "probe only this cgroup and those below it" },
	{ 0, "timeout", "SECONDS", FLAG_SECONDS, FIELD(timeout_ms), "end after this long" },
	{ 'o', NULL, "FILE", FLAG_TEXT, FIELD(output.path), "write the output to a file" },
	{ 0, "record", "FILE", FLAG_TEXT, FIELD(output.record_path),
	  "store the events unformatted, for stap-convert" },
	{ 0, "bulk", NULL, FLAG_SWITCH, FIELD(output.bulk), "a file for each CPU, for stap-merge" },
	{ 'S', NULL, "MEGABYTES[,N]", FLAG_TEXT, FIELD(output.rotation),
	  "start a new file at this size, and keep the last N" },
	{ 'T', NULL, "MILLISECONDS", FLAG_NUMBER, FIELD(output.wait_ms),
	  "the longest that output waits in a buffer (50)" },
	{ 'L', NULL, NULL, FLAG_SWITCH, FIELD(output.load_only), "start the script, and detach" },
	{ 'A', NULL, NULL, FLAG_SWITCH, FIELD(output.attach), "attach to a detached module" },
	{ 'd', NULL, NULL, FLAG_SWITCH, FIELD(output.discard),
	  "remove a detached module; * for all" },
	{ 'D', NULL, NULL, FLAG_SWITCH, FIELD(output.daemon), "go on in the background" },
	{ 'b', NULL, "MEGABYTES", FLAG_NUMBER, FIELD(buffer_mb),
	  "the size of each CPU's output buffer (1)" },
	{ 0, "info", NULL, FLAG_SWITCH, FIELD(info),
	  "describe a module or a bundle, and run nothing" },
	{ 0, "covers", "[RELEASE]", FLAG_TEXT, FIELD(covers),
	  "say whether it will run on each installed kernel, or on this one" },
	{ 0, "metrics", "[ADDRESS:]PORT", FLAG_TEXT, FIELD(metrics),
	  "serve the script's metrics to Prometheus" },
	{ 0, "options", "FILE", FLAG_CALL, 0, OPTIONS_FILE_HELP },
	{ 'R', NULL, NULL, FLAG_SWITCH, FIELD(rename), "give the module a unique name" },
	{ 'M', NULL, "SECONDS", FLAG_NUMBER, FIELD(monitor_seconds),
	  "the interval of stap --monitor" },
	{ 'r', NULL, "NUMBER:URI", FLAG_TEXT, FIELD(remote), "set remote_id() and remote_uri()" },
	{ 0, "piped", NULL, FLAG_SWITCH, FIELD(piped), "take the module from stap --remote" },
	{ 'u', NULL, NULL, FLAG_CALL, 0, "not needed: uprobes are part of the kernel" },
	{ 'w', NULL, NULL, FLAG_SWITCH, FIELD(hide_warnings), "hide the script's warnings" },
	{ 'C', NULL, "WHEN", FLAG_TEXT, FIELD(output.colour),
	  "colour messages: never, always or auto", check_colour },
	{ 'v', NULL, NULL, FLAG_COUNTER, FIELD(verbosity), "say more" },
	{ 'V', "version", NULL, FLAG_SWITCH, FIELD(show_version), "show the version" },
	{ 'h', "help", NULL, FLAG_SWITCH, FIELD(show_help), "show this help" },
	{},
};

void run_options_print_help(void)
{
	puts("Usage: staprun [OPTION...] MODULE.ko [GLOBAL=VALUE...]\n"
	     "Loads a module that stap built, relays its output, and unloads it.\n");
	flags_print_help(stdout, flags);
}

bool run_options_parse(struct run_options *options, struct arena *arena, int argc, char **argv)
{
	struct strings given = { (const char **)argv, argc }, words = {};

	*options = (struct run_options){};
	if (!options_files_expand(arena, &given) ||
	    !flags_parse(arena, flags, options, (int)given.count, (char **)given.items, &words))
		return false;
	if (options->show_help || options->show_version)
		return true;
	if (!words.count)
		return complain("give a module to run; --help lists the options");
	options->output.repeats_warnings = options->verbosity;
	if (options->verbosity)
		setenv("SYSTEMTAP_VERBOSE", arena_printf(arena, "%d", options->verbosity), 1);
	options->module_path = words.items[0];
	options->assignments = (struct strings){ words.items + 1, words.count - 1 };
	if (!output_options_check(&options->output, options->command,
				  options->target_pid || options->buffer_mb || words.count > 1))
		return false;
	if (options->command && options->target_pid)
		return complain("-c and -x cannot be used together");
	if (options->target_pid && kill((pid_t)options->target_pid, 0) && errno == ESRCH)
		return complain("there is no process %d", (int)options->target_pid);
	return options->buffer_mb <= TW_RING_MAX >> 20 ||
	       complain("a buffer can be at most %u megabytes", TW_RING_MAX >> 20);
}
