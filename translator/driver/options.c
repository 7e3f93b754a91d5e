// SPDX-License-Identifier: GPL-2.0-or-later
#include "driver/options.h"

#include <stdlib.h>

#include "common/file.h"
#include "common/flags.h"
#include "common/install.h"
#include "common/module_file.h"
#include "common/word_file.h"
#include "driver/option_values.h"
#include "driver/tools.h"
#include "driver/output_modes.h"

#define NOT_NEEDED "not needed: stacks and symbols are found as the script runs"
#define MODULES_ONLY "Tapwright builds kernel modules only"
#define FIELD(name) offsetof(struct options, name)

static const struct flag flags[] = {
	{ 'e', NULL, "SCRIPT", FLAG_TEXT, FIELD(script_text), "run this text instead of a file",
	  take_script_text },
	{ 'E', NULL, "SCRIPT", FLAG_LIST, FIELD(extra_scripts), "run this text as well" },
	{ 0, "example", NULL, FLAG_SWITCH, FIELD(is_example),
	  "run the tool that FILE names; alone, list the tools" },
	{ 0, "options", "FILE", FLAG_CALL, 0, OPTIONS_FILE_HELP },
	{ 'i', "interactive", NULL, FLAG_SWITCH, FIELD(interactive),
	  "build a script up from typed commands" },
	{ 0, "interactive-run", "SCRIPT", FLAG_TEXT, FIELD(interactive_script),
	  "what -i uses to run its script" },
	{ 'c', NULL, "COMMAND", FLAG_TEXT, FIELD(command),
	  "run a command as target(), and end when it does", take_command },
	{ 'x', NULL, "PID", FLAG_NUMBER, FIELD(target_pid), "make this process target()" },
	{ 0, "target-namespaces", "PID", FLAG_NUMBER, FIELD(namespace_pid),
	  "have the ns_* functions use this process's namespaces", take_namespace_pid },
	{ 0, "cpu", "LIST", FLAG_TEXT, FIELD(cpus), "probe only these CPUs, such as 0,2-3" },
	{ 0, "cgroup", "PATH", FLAG_TEXT, FIELD(cgroup),
	  "probe only this cgroup and those below it" },
	{ 'T', NULL, "SECONDS", FLAG_SECONDS, FIELD(timeout_ms), "end after this long" },
	{ 'o', NULL, "FILE", FLAG_TEXT, FIELD(output.path), "write the output to a file" },
	{ 0, "record", "FILE", FLAG_TEXT, FIELD(output.record_path),
	  "store the events unformatted, for stap-convert" },
	{ 'b', NULL, NULL, FLAG_SWITCH, FIELD(output.bulk), "a file for each CPU, for stap-merge" },
	{ 'S', NULL, "MEGABYTES[,N]", FLAG_TEXT, FIELD(output.rotation),
	  "start a new file at this size, and keep the last N" },
	{ 'F', NULL, NULL, FLAG_SWITCH, FIELD(flight_recorder),
	  "detach; or with a file, go on in the background" },
	{ 's', NULL, "MEGABYTES", FLAG_NUMBER, FIELD(buffer_mb),
	  "the size of each CPU's output buffer", take_buffer_size },
	{ 'G', NULL, "NAME=VALUE", FLAG_LIST, FIELD(assignments), "set a global", take_global },
	{ 0, "vm", "[RELEASE]", FLAG_TEXT, FIELD(vm), "run in a throwaway guest of the kernel" },

	{ 'l', NULL, "POINT", FLAG_TEXT, FIELD(list_point), "list the probe points that match" },
	{ 'L', NULL, "POINT", FLAG_TEXT, FIELD(list_variables_point),
	  "list them with their variables" },
	{ 0, "dump-probe-types", NULL, FLAG_SWITCH, FIELD(dump_probe_types),
	  "list the kinds of probe point" },
	{ 0, "dump-probe-aliases", NULL, FLAG_SWITCH, FIELD(dump_aliases),
	  "list the tapsets' aliases" },
	{ 0, "dump-functions", NULL, FLAG_SWITCH, FIELD(dump_functions),
	  "list the tapsets' functions" },
	{ 0, "doc", "NAME", FLAG_TEXT, FIELD(doc),
	  "explain a function, probe, macro, variable or tool" },
	{ 0, "dump-reference", NULL, FLAG_SWITCH, FIELD(dump_reference),
	  "print all that --doc knows, as JSON" },
	{ 0, "complete", "START", FLAG_TEXT, FIELD(point_to_complete),
	  "list the ways to go on with a probe point, for a shell" },
	{ 0, "format", "[MODE]", FLAG_TEXT, FIELD(format),
	  "lay the files out: print them; or write or check them" },
	{ 0, "language-server", NULL, FLAG_SWITCH, FIELD(language_server),
	  "answer an editor, on the standard input and output" },
	{ 't', NULL, NULL, FLAG_SWITCH, FIELD(emit.timing),
	  "report each probe's hits and cycles at the end" },
	{ 0, "monitor", "[SECONDS]", FLAG_CALL, 0,
	  "print the globals and the probes' hits as it runs, and take keys", take_monitor },
	{ 'q', NULL, NULL, FLAG_SWITCH, FIELD(coverage),
	  "record which parts of the tapsets are used" },
	{ 0, "compatible", "VERSION", FLAG_CALL, 0, "make systemtap_v this version",
	  take_compatible },
	{ 0, "check-version", NULL, FLAG_SWITCH, FIELD(check_version),
	  "warn where the script tests systemtap_v" },
	{ 0, "no-global-var-display", NULL, FLAG_SWITCH, FIELD(no_global_display),
	  "do not print unread globals at the end" },
	{ 'P', NULL, NULL, FLAG_CALL, 0, "probe functions after their prologues",
	  take_prologue_searching },
	{ 0, "prologue-searching", "[WHEN]", FLAG_CALL, 0, "the same: never, always or auto",
	  take_prologue_searching },
	{ 0, "debuginfo", "FORMAT", FLAG_TEXT, FIELD(debuginfo),
	  "describe the kernel by btf, dwarf or (the default) auto", take_debuginfo },
	{ 0, "download-debuginfo", "[CHOICE]", FLAG_CALL, 0,
	  "use debuginfod: yes, no, ask, or a timeout in seconds", take_download_debuginfo },
	{ 'p', NULL, "PASS", FLAG_NUMBER, FIELD(last_pass),
	  "stop after 1 parse, 2 analyse, 3 translate or 4 build" },
	{ 'I', NULL, "FOLDER", FLAG_LIST, FIELD(tapset_directories), "look for tapsets here too" },
	{ 'D', NULL, "NAME=VALUE", FLAG_LIST, FIELD(emit.defines),
	  "set a limit, or define a C macro" },
	{ 'g', NULL, NULL, FLAG_SWITCH, FIELD(guru), "guru mode: allow embedded C and writes" },
	{ 'u', NULL, NULL, FLAG_SWITCH, FIELD(unoptimised), "keep unused code" },
	{ 'w', NULL, NULL, FLAG_SWITCH, FIELD(hide_warnings), "hide warnings" },
	{ 'W', NULL, NULL, FLAG_SWITCH, FIELD(warnings_are_errors), "treat warnings as errors" },
	{ 0, "semantic-keep-going", NULL, FLAG_SWITCH, FIELD(keeps_going),
	  "find all the errors, and list them for a program to read" },
	{ 0, "skip-badvars", NULL, FLAG_SWITCH, FIELD(skip_bad_variables),
	  "read an unknown or unreadable $variable as 0" },
	{ 0, "suppress-handler-errors", NULL, FLAG_SWITCH, FIELD(emit.suppress_errors),
	  "count run-time errors, and go on" },
	{ 0, "suppress-time-limits", NULL, FLAG_SWITCH, FIELD(emit.suppress_time_limits),
	  "lift MAXACTION and the overload guard (needs -g)" },

	{ 'r', NULL, "RELEASE", FLAG_TEXT, FIELD(kernel.release),
	  "build for this kernel release, or build tree", take_release },
	{ 'a', NULL, "ARCH", FLAG_TEXT, FIELD(kernel.arch), "build for this architecture" },
	{ 0, "sysroot", "FOLDER", FLAG_TEXT, FIELD(kernel.sysroot),
	  "look for the target's files under this folder", take_sysroot },
	{ 0, "pmu", "MODEL", FLAG_TEXT, FIELD(pmu_model), "encode events for this model of CPU" },
	{ 0, "list-events", "[PATTERN]", FLAG_TEXT, FIELD(list_events),
	  "list the performance events that match" },
	{ 'B', NULL, "NAME=VALUE", FLAG_LIST, FIELD(kernel.make_arguments), "pass this to kbuild",
	  take_make_argument },
	{ 'm', NULL, "NAME", FLAG_TEXT, FIELD(module_name),
	  "name the module, and keep it as NAME.ko" },
	{ 'k', NULL, NULL, FLAG_SWITCH, FIELD(keep_directory), "keep the build folder" },
	{ 0, "debug", NULL, FLAG_SWITCH, FIELD(debugs_build),
	  "build with debug information, and keep every step's files" },
	{ 0, "build-as", "USER", FLAG_TEXT, FIELD(builder), "do passes 1 to 4 as this user" },
	{ 0, "plain-kbuild", NULL, FLAG_SWITCH, FIELD(plain_kbuild),
	  "build with make alone, and no cached part" },

	{ 0, "bundle", "FILE", FLAG_TEXT, FIELD(deploy.bundle),
	  "build for each -r kernel, into this file" },
	{ 0, "withhold-source", NULL, FLAG_SWITCH, FIELD(deploy.withholds_source),
	  "keep the script out of the bundle" },
	{ 0, "update-bundle", "FILE", FLAG_TEXT, FIELD(deploy.bundle_to_update),
	  "add the kernels that it lacks: those installed, or each -r" },
	{ 0, "sign-module", "[FOLDER]", FLAG_TEXT, FIELD(deploy.signing_database),
	  "sign with the key that stap-sign keeps" },
	{ 0, "remote", "HOST", FLAG_LIST, FIELD(deploy.remotes),
	  "run on this host, through ssh; may be repeated" },
	{ 0, "remote-file", "FILE", FLAG_LIST, FIELD(deploy.remote_files),
	  "run on the hosts that it lists" },
	{ 0, "remote-prefix", NULL, FLAG_SWITCH, FIELD(deploy.remote_prefix),
	  "start each line with its host's number" },
	{ 0, "ssh-config", "FILE", FLAG_TEXT, FIELD(deploy.ssh_config),
	  "the configuration for --remote's ssh" },
	{ 0, "metrics", "[ADDRESS:]PORT", FLAG_TEXT, FIELD(deploy.metrics),
	  "serve the script's metrics to Prometheus" },
	{ 0, "export-globals", NULL, FLAG_SWITCH, FIELD(deploy.export_globals),
	  "make a metric of each number and statistic" },
	{ 0, "privilege", "[LEVEL]", FLAG_CALL, 0,
	  "refuse what stapusr (the default), stapsys or stapdev may not do", take_privilege },
	{ 0, "unprivileged", NULL, FLAG_CALL, 0, "the same as --privilege=stapusr",
	  take_privilege },

	{ 0, "sysenv", "NAME=VALUE", FLAG_LIST, FIELD(target_environment),
	  "the target's PATH or LD_LIBRARY_PATH", take_sysenv },
	{ 0, "modinfo", "NAME=VALUE", FLAG_LIST, FIELD(emit.module_info),
	  "add this to the module's information", take_modinfo },
	{ 'R', NULL, "FOLDER", FLAG_TEXT, FIELD(runtime_directory),
	  "use the runtime's sources from this folder" },
	{ 0, "tmpdir", "FOLDER", FLAG_TEXT, FIELD(build_directory),
	  "leave the generated C and the module in this folder" },
	{ 0, "disable-cache", NULL, FLAG_SWITCH, FIELD(disable_cache),
	  "neither read nor write the cache" },
	{ 0, "poison-cache", NULL, FLAG_SWITCH, FIELD(poison_cache),
	  "build afresh, and replace what is cached" },
	{ 0, "clean-cache", NULL, FLAG_SWITCH, FIELD(clean_cache),
	  "cut the cache down to its limit" },
	{ 0, "runtime", "MODE", FLAG_CALL, 0, "only kernel is supported", take_runtime },
	{ 'd', NULL, "FILE", FLAG_CALL, 0, NOT_NEEDED },
	{ 0, "ldd", NULL, FLAG_CALL, 0, NOT_NEEDED },
	{ 0, "all-modules", NULL, FLAG_CALL, 0, NOT_NEEDED },
	{ 0, "save-uprobes", NULL, FLAG_CALL, 0, "not needed: uprobes are part of the kernel" },
	{ 0, "rlimit-as", "BYTES", FLAG_CALL, 0, "limit the address space of stap and its tools",
	  limit_address_space },
	{ 0, "rlimit-cpu", "SECONDS", FLAG_CALL, 0, "limit their CPU time", limit_cpu_time },
	{ 0, "rlimit-nproc", "COUNT", FLAG_CALL, 0, "limit their processes", limit_processes },
	{ 0, "rlimit-stack", "BYTES", FLAG_CALL, 0, "limit their stacks", limit_stack },
	{ 0, "rlimit-fsize", "BYTES", FLAG_CALL, 0, "limit the size of their files",
	  limit_file_size },
	{ 0, "use-server", "[SERVER]", FLAG_REFUSED, 0, NO_SERVER },
	{ 0, "use-server-on-error", "[CHOICE]", FLAG_CALL, 0, "only no is supported",
	  take_server_on_error },
	{ 0, "list-servers", "[WHICH]", FLAG_REFUSED, 0, NO_SERVER },
	{ 0, "trust-servers", "[HOW]", FLAG_REFUSED, 0, NO_SERVER },
	{ 'J', NULL, "NAME=VALUE", FLAG_REFUSED, 0, "Tapwright has no probes for Java" },
	{ 0, "dyninst", NULL, FLAG_REFUSED, 0, MODULES_ONLY },
	{ 0, "bpf", NULL, FLAG_REFUSED, 0, MODULES_ONLY },

	{ 0, "color", "[WHEN]", FLAG_CALL, 0, "colour messages: never, always or auto",
	  take_colour },
	{ 0, "colour", "[WHEN]", FLAG_CALL, 0, "the same", take_colour },
	{ 0, "vp", "DIGITS", FLAG_CALL, 0, "say more in some passes: a digit for each",
	  take_pass_verbosity },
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

/* The limits that it asks for come first, so that the user's win. */
static bool choose_tool(struct options *options)
{
	struct strings defines;

	options->script_path = tool_path(options->arena, options->script_path);
	if (!options->script_path)
		return false;
	defines =
		strings_split(options->arena,
			      tool_line(options->arena, options->script_path, "Limits") ?: "", " ");
	vec_extend(options->arena, &defines, &options->emit.defines);
	options->emit.defines = defines;
	return true;
}

static bool choose_script(struct options *options)
{
	const char *point = options->list_variables_point ?: options->list_point;
	struct strings *words = &options->arguments;
	int listings = !!options->list_point + !!options->list_variables_point +
		       options->dump_probe_types + options->dump_aliases + options->dump_functions;

	if (options_ask_editor(options))
		return true;
	if (options->scripts_given > 1)
		return complain("-e can be given once; add more scripts with -E");
	if (listings > 1)
		return complain("only one of -l, -L and the --dump options can be given");
	if (listings && options->last_pass != PASS_RUN && options->last_pass != PASS_ANALYSE)
		return complain("-l, -L and the --dump options always stop after pass 2");
	if (point && options->script_text)
		return complain("-l and -L take no script");
	if (point)
		options->script_text = arena_printf(options->arena, "probe %s {}", point);
	if (options->dump_probe_types || options->dump_aliases || options->dump_functions) {
		if (options->script_text)
			return complain("the --dump options take no script");
		options->script_text = "probe never {}";
	}
	if (options->deploy.bundle_to_update)
		return !words->count || complain("--update-bundle takes one bundle, and no script");
	if (options->script_text || options->list_events ||
	    (!words->count &&
	     (options->interactive || options->clean_cache || options->is_example)))
		return true;
	if (!words->count)
		return complain("give a script, as a file or with -e; --help lists the options");
	options->script_path = words->items[0];
	if (options->is_example && !choose_tool(options))
		return false;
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
	if (!output_modes_check(options))
		return false;
	if (options->guru && !streq(options->privilege, "stapdev"))
		return complain("-g needs --privilege=stapdev, not %s", options->privilege);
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
	if (options->skip_bad_variables)
		strings_add(options->arena, &options->emit.defines, "STP_SKIP_BADVARS");
	options->keep_directory |= options->debugs_build;
	options->kernel.any_will_do = options->vm || options_ask_editor(options);
	if (!options->kernel.release && *(getenv("SYSTEMTAP_RELEASE") ?: ""))
		options->kernel.release = getenv("SYSTEMTAP_RELEASE");
	options->runtime_directory = options->runtime_directory ?: getenv("SYSTEMTAP_RUNTIME");
	return true;
}

bool options_parse_words(struct options *options, struct arena *arena, struct strings words)
{
	*options = (struct options){ .arena = arena,
				     .last_pass = PASS_RUN,
				     .words = words,
				     .language_version = LANGUAGE_VERSION,
				     .privilege = "stapdev" };
	if (!flags_parse(arena, flags, options, (int)words.count, (char **)words.items,
			 &options->arguments))
		return false;
	return options->show_help || options->show_version ||
	       (check_options(options) && choose_script(options));
}

bool options_parse(struct options *options, struct arena *arena, char **argv)
{
	struct strings words = {};
	bool parsed = arguments_with_rc_file(arena, argv, &words) &&
		      options_files_expand(arena, &words) &&
		      options_parse_words(options, arena, words);

	options->argv = argv;
	return parsed;
}

struct strings options_spell(const struct options *options)
{
	return flags_spell(options->arena, flags, (int)options->words.count,
			   (char **)options->words.items);
}
