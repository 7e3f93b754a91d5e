// SPDX-License-Identifier: GPL-2.0-or-later
#include "driver/option_values.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/file.h"
#include "common/word_file.h"

#define BUFFER_MB_MAX 4095

static bool is_one_of(struct options *options, const char *option, const char *value,
		      const char *choices)
{
	struct strings words = strings_split(options->arena, choices, ", ");

	return strings_contain(&words, value) ||
	       complain("%s takes one of %s; not '%s'", option, choices, value);
}

bool take_pass_verbosity(void *data, const char *digits)
{
	struct options *options = data;

	if (!*digits || strlen(digits) > PASS_RUN || digits[strspn(digits, "0123456789")])
		return complain("--vp takes a digit for each of the first 1 to 5 passes");
	for (size_t i = 0; digits[i]; i++)
		options->pass_verbosity[PASS_PARSE + i] += digits[i] - '0';
	return true;
}

bool take_script_text(void *data, const char *text UNUSED)
{
	struct options *options = data;

	options->scripts_given++;
	return true;
}

bool take_privilege(void *data, const char *level)
{
	struct options *options = data;

	options->privilege = level ?: "stapusr";
	return is_one_of(options, "--privilege", options->privilege, "stapusr, stapsys, stapdev");
}

bool take_command(void *options UNUSED, const char *command)
{
	return *command || complain("-c needs a command");
}

bool take_namespace_pid(void *data, const char *pid)
{
	const struct options *options = data;

	return options->namespace_pid ||
	       complain("--target-namespaces needs a process, not '%s'", pid);
}

bool take_buffer_size(void *data, const char *megabytes)
{
	const struct options *options = data;

	return (options->buffer_mb >= 1 && options->buffer_mb <= BUFFER_MB_MAX) ||
	       complain("-s takes from 1 to %d megabytes, not %s", BUFFER_MB_MAX, megabytes);
}

bool take_sysroot(void *options UNUSED, const char *path)
{
	return is_directory(path) || complain("--sysroot: there is no folder %s", path);
}

bool take_server_on_error(void *options UNUSED, const char *choice)
{
	return streq(choice ?: "", "no") ||
	       complain("--use-server-on-error is not supported: " NO_SERVER);
}

bool take_runtime(void *options UNUSED, const char *name)
{
	return streq(name, "kernel") ||
	       complain("--runtime=%s is not supported: Tapwright builds kernel modules only",
			name);
}

bool take_compatible(void *data, const char *version)
{
	struct options *options = data;

	options->language_version = version;
	if (!*version || version[strspn(version, "0123456789.")])
		return complain("--compatible takes a version, such as 4.8");
	return strverscmp(version, LANGUAGE_VERSION) <= 0 ||
	       complain("--compatible: the newest version of the language is " LANGUAGE_VERSION);
}

bool take_colour(void *data, const char *when)
{
	struct options *options = data;

	options->colour = when ?: "always";
	return is_one_of(options, "--color", options->colour, "never, always, auto");
}

bool take_prologue_searching(void *data, const char *when)
{
	struct options *options = data;

	options->prologue_searching = when ?: "always";
	return is_one_of(options, "--prologue-searching", options->prologue_searching,
			 "never, always, auto");
}

bool take_debuginfo(void *options, const char *format)
{
	return is_one_of(options, "--debuginfo", format, "auto, btf, dwarf");
}

static bool user_allows(const char *servers)
{
	char answer[8];

	if (!isatty(STDIN_FILENO))
		return false;
	fprintf(stderr, "Download missing debugging information from %s? [y/N] ", servers);
	return fgets(answer, sizeof(answer), stdin) && strchr("yY", answer[0]);
}

/* libdebuginfod takes its settings from the environment. */
bool take_download_debuginfo(void *data, const char *choice)
{
	const char *servers = getenv("DEBUGINFOD_URLS") ?: "";
	int64_t seconds;

	if (choice && parse_number(choice, &seconds) && seconds > 0)
		return !setenv("DEBUGINFOD_TIMEOUT", choice, 1);
	if (choice && !is_one_of(data, "--download-debuginfo", choice, "yes, no, ask"))
		return false;
	if (choice &&
	    (streq(choice, "no") || (streq(choice, "ask") && *servers && !user_allows(servers))))
		return !unsetenv("DEBUGINFOD_URLS");
	if (!*servers)
		complain(
			"warning: nothing can be downloaded, since DEBUGINFOD_URLS names no server");
	return true;
}

bool take_monitor(void *data, const char *seconds)
{
	struct options *options = data;

	options->emit.timing = true;
	return (parse_number(seconds ?: "1", &options->monitor_seconds) &&
		options->monitor_seconds > 0) ||
	       complain("--monitor takes a number of seconds, 1 or more");
}

static bool is_assignment(struct options *options, const char *option, const char *text)
{
	return (strchr(text, '=') &&
		is_identifier(arena_strndup(options->arena, text, strcspn(text, "=")))) ||
	       complain("%s takes NAME=VALUE, not '%s'", option, text);
}

bool take_global(void *data, const char *assignment)
{
	return (assignment[0] != '=' && strchr(assignment, '=')) ||
	       is_assignment(data, "-G", assignment);
}

bool take_sysenv(void *data, const char *assignment)
{
	return is_assignment(data, "--sysenv", assignment);
}

bool take_modinfo(void *data, const char *assignment)
{
	static const char *const kbuilds[] = { "name=", "license=", "vermagic=", "depends=" };

	for (size_t i = 0; i < ARRAY_SIZE(kbuilds); i++)
		if (starts_with(assignment, kbuilds[i]))
			return complain("--modinfo cannot set %s, which the build does",
					kbuilds[i]);
	return is_assignment(data, "--modinfo", assignment);
}

/* kbuild pastes the value into shell commands. */
bool take_make_argument(void *data, const char *assignment)
{
	return (assignment[0] == '-' || is_assignment(data, "-B", assignment)) &&
	       (!strpbrk(assignment, "$`;&|<>()'\"\\\n#") ||
		complain(
			"-B %s: a value cannot hold characters that make or the shell would act on",
			assignment));
}

static bool set_limit(int resource, const char *amount)
{
	struct rlimit limit;
	int64_t number;

	if (!parse_number(amount, &number) || number < 0)
		return complain("a resource limit is a number, not '%s'", amount);
	getrlimit(resource, &limit);
	limit.rlim_cur = number;
	return !setrlimit(resource, &limit) ||
	       complain("cannot set a resource limit of %s: %s", amount, strerror(errno));
}

bool limit_address_space(void *options UNUSED, const char *amount)
{
	return set_limit(RLIMIT_AS, amount);
}

static void report_cpu_limit(int number UNUSED)
{
	static const char message[] = "stap: the CPU time that --rlimit-cpu allows is used up\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(1);
}

bool limit_cpu_time(void *options UNUSED, const char *amount)
{
	signal(SIGXCPU, report_cpu_limit);
	return set_limit(RLIMIT_CPU, amount);
}

bool limit_processes(void *options UNUSED, const char *amount)
{
	return set_limit(RLIMIT_NPROC, amount);
}

bool limit_stack(void *options UNUSED, const char *amount)
{
	return set_limit(RLIMIT_STACK, amount);
}

bool limit_file_size(void *options UNUSED, const char *amount)
{
	/* A write that is too large then fails, and is reported like any other. */
	signal(SIGXFSZ, SIG_IGN);
	return set_limit(RLIMIT_FSIZE, amount);
}

bool arguments_with_rc_file(struct arena *arena, char **argv, struct strings *words)
{
	const char *directory =
		getenv("SYSTEMTAP_DIR") ?:
			path_join(arena, getenv("HOME") ?: "/nonexistent", ".systemtap");
	const char *rc = path_join(arena, directory, "rc");

	vec_push(arena, words, argv[0]);
	if (file_exists(rc) && !word_file_read(arena, rc, COMMENT_BETWEEN_WORDS, words))
		return false;
	strings_add_all(arena, words, (const char *const *)argv + 1);
	return true;
}

bool take_release(void *settings, const char *release)
{
	struct options *options = settings;

	vec_push(options->arena, &options->deploy.releases, release);
	return true;
}
