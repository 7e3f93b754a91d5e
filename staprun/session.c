// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/session.h"

#include <errno.h>
#include <poll.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "common/file.h"
#include "common/profile_file.h"
#include "common/signals.h"
#include "staprun/daemon.h"
#include "staprun/input.h"
#include "staprun/load/host.h"
#include "staprun/output/flight.h"
#include "staprun/pmu_events.h"
#include "staprun/scope.h"
#include "staprun/user/table_loader.h"

#define ECHO_WAIT_US 20000

/* A tool's user may be given by name, which only the traced host can look up. */
static bool read_number(const struct module *module, const char *global, const char *text,
			int64_t *number)
{
	const struct passwd *user;

	if (parse_number(text, number))
		return true;
	if (!streq(global, "user") || !metadata_get(&module->metadata, "tool"))
		return complain("the global '%s' takes a number, not '%s'", global, text);
	user = getpwnam(text);
	if (!user)
		return complain("this host has no user '%s'", text);
	*number = user->pw_uid;
	return true;
}

static bool assign_global(struct module *module, const char *text)
{
	struct strings globals = metadata_get_all(module->arena, &module->metadata, "global");
	const char *equals = strchr(text, '='), *name;

	if (!equals)
		return complain("expected GLOBAL=VALUE, not '%s'", text);
	name = arena_strndup(module->arena, text, equals - text);
	vec_for_each(global, &globals) {
		struct tw_assignment assignment = { global_at, .string = (uintptr_t)(equals + 1) };
		int64_t number = 0;

		if (!streq(strchrnul(global, ' '), arena_printf(module->arena, " %s", name)))
			continue;
		if (starts_with(global, "long ") && !read_number(module, name, equals + 1, &number))
			return false;
		assignment.number = number;
		return module_request(module, TW_IOC_ASSIGN, &assignment, "cannot set a global");
	}
	return complain("the script uses no number or string global '%s'%s%s", name,
			globals.count ? "; it has " : "",
			strings_join(module->arena, &globals, ", "));
}

static bool set_up(const struct run_options *options, struct module *module, pid_t command,
		   struct tw_setup *setup)
{
	time_t now = time(NULL);
	struct tm local;

	localtime_r(&now, &local);
	*setup = (struct tw_setup){ 1 << 20, .target = command ?: options->target_pid,
				    .timezone_offset = local.tm_gmtoff };
	strncpy(setup->timezone_name, local.tm_zone, sizeof(setup->timezone_name) - 1);
	while (setup->ring_size < options->buffer_mb << 20)
		setup->ring_size *= 2;
	if (!module_request(module, TW_IOC_SETUP, setup, "cannot start the script") ||
	    !pmu_events_prepare(module))
		return false;
	vec_for_each(assignment, &options->assignments)
		if (!assign_global(module, assignment))
			return false;
	return scope_apply(options, module);
}

/* One request to stop may come twice, as from timeout(1), and a second would cut the end probes short. */
static void skip_echoes(int signals)
{
	struct signalfd_siginfo info;

	usleep(ECHO_WAIT_US);
	while (poll(&(struct pollfd){ .fd = signals, .events = POLLIN }, 1, 0) > 0 &&
	       read(signals, &info, sizeof(info)) == sizeof(info))
		continue;
}

/* Returns whether to detach, and leave the script running. */
static bool wait_for_end(const struct run_options *options, struct relay *relay,
			 struct command *command)
{
	sigset_t ending = output_block_signals();
	int signals CLEANUP(close_fd) = signalfd(-1, &ending, SFD_CLOEXEC);
	int timer CLEANUP(close_fd) = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	int target CLEANUP(close_fd) =
		options->target_pid ? (int)syscall(SYS_pidfd_open, options->target_pid, 0) : -1;
	bool target_is_gone = options->target_pid && target < 0 && errno == ESRCH;
	struct pollfd watched[] = {
		{ .fd = relay->module->control, .events = POLLPRI },
		{ .fd = signals, .events = POLLIN },
		{ .fd = timer, .events = POLLIN },
		{ .fd = target, .events = POLLIN },
		{ .fd = relay->trouble, .events = POLLIN },
	};
	struct signalfd_siginfo info;

	/* A begin probe may have ended the script already. */
	if (target_is_gone || poll(watched, 1, 0) > 0 || options->output.discard)
		return false;
	if (options->output.load_only)
		return true;
	daemon_announce();
	timerfd_settime(timer, 0,
			&(struct itimerspec){
				.it_value = { .tv_sec = options->timeout_ms / 1000,
					      .tv_nsec = options->timeout_ms % 1000 * 1000000 } },
			NULL);
	command_release(command);
	while (TEMP_FAILURE_RETRY(poll(watched, ARRAY_SIZE(watched), -1)) == 1 &&
	       watched[1].revents && read(signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGUSR2)
			relay_switch_file(relay);
		else if (info.ssi_signo == SIGCHLD && command_has_ended(command))
			return false;
		if (info.ssi_signo == SIGUSR2 || info.ssi_signo == SIGCHLD)
			continue;
		skip_echoes(signals);
		return info.ssi_signo == SIGQUIT && !options->command;
	}
	command_has_ended(command);
	return false;
}

static bool report_status(struct module *module)
{
	static const char *const reasons[TW_SKIP_KINDS] = {
		[TW_SKIP_REENTRANT] = "they came while a handler was running on that CPU",
		[TW_SKIP_STACK] = "the stack had less than MINSTACKSPACE left",
		[TW_SKIP_LOCK] = "a global stayed locked for MAXTRYLOCK tries",
		[TW_SKIP_IDLE] =
			"the CPU was idle, starting or powering down, where handlers are not safe",
		[TW_SKIP_MISSED] =
			"the kernel missed them; a return probe with .maxactive() follows only so many calls",
		[TW_SKIP_USER_DEPTH] =
			"the kernel follows only 64 nested calls with return probes in a thread; probe fewer functions",
		[TW_SKIP_USER_ENTRY] =
			"there was no room for so many user calls in progress; -DSTP_MAXMEMORY sets the limit",
		[TW_SKIP_USER_RETURN] =
			"a function left by a jump, and its caller's code cannot be probed, as when it is made at run time",
	};
	struct tw_status status;

	if (!module_request(module, TW_IOC_STATUS, &status, "cannot read the script's status"))
		return false;
	for (int reason = 0; reason < TW_SKIP_KINDS; reason++)
		if (status.skipped[reason])
			fprintf(stderr, "WARNING: %llu probe hit(s) were skipped: %s\n",
				status.skipped[reason], reasons[reason] ?: "no reason is known");
	if (status.lost_records)
		fprintf(stderr,
			"WARNING: %llu output record(s) were lost because a buffer was full; raise its size with stap -s or staprun -b\n",
			status.lost_records);
	if (status.suppressed_errors)
		fprintf(stderr, "WARNING: %llu error(s) were suppressed\n",
			status.suppressed_errors);
	return !status.errors;
}

bool session_run(const struct run_options *options, struct module *module, struct command *command)
{
	struct relay *relay = arena_alloc(module->arena, sizeof(*relay));
	struct table_loader tables CLEANUP(table_loader_finish) = {
		.module = module,
		.command = options->command,
		.namespace_pid = options->namespace_pid,
		.hide_warnings = options->hide_warnings,
	};
	const char *text_path = NULL;
	struct tw_setup setup;
	struct input input;
	bool fine, detaches;

	if (options->output.attach ? !flight_read_handover(module, &setup) :
				     !set_up(options, module, command->pid, &setup))
		return false;
	tables.target = (pid_t)setup.target;
	fine = relay_open(relay, module, &setup, &options->output, options->hide_warnings) &&
	       table_loader_start(&tables);
	if (relay->text.name && !relay->text.limit)
		text_path = arena_strdup(module->arena, relay->text.name);
	if (fine)
		relay_name_stacks(relay, tables.names);
	fine = fine && flight_start(relay, &options->output);
	if (fine) {
		bool silenced = host_silences_probes(module->arena, &module->metadata);

		if (options->verbosity)
			complain("%s is running", module->name);
		fine = input_start(&input, module);
		detaches = fine && wait_for_end(options, relay, command);
		input_stop(&input);
		if (detaches)
			return flight_detach(relay, &options->output);
		if (!silenced)
			host_silences_probes(module->arena, &module->metadata);
		fine &= flight_stop_holding(relay) &&
			module_request(module, TW_IOC_STOP, NULL, "cannot stop the script");
	}
	fine &= relay_finish(relay);
	fine &= !relay->has_begun ||
		profile_file_finish(module->arena, &module->metadata, text_path);
	return report_status(module) && fine && !command->failed;
}
