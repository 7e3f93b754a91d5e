// SPDX-License-Identifier: GPL-2.0-or-later
/* stap --remote: each host starts as soon as the module for its kernel is built. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/file.h"
#include "common/remote_protocol.h"
#include "common/signals.h"
#include "deploy/deploy.h"
#include "driver/compilation.h"
#include "launch/remote.h"

#define SIGNALS_BEFORE_GIVING_UP 3

enum { WATCH_OUTPUT, WATCH_ERRORS, WATCH_INPUT, WATCHES };

struct kernel_build {
	const char *arch, *release;
	struct side_build build;
};

struct fleet {
	const struct options *options;
	struct VEC_OF(struct remote *) hosts, live;
	struct VEC_OF(struct kernel_build *) builds;
	int output, signals, signal_count;
	bool failed, output_closed;
};

static struct kernel_build *build_for(struct fleet *fleet, const struct remote *host)
{
	const struct options *options = fleet->options;
	struct kernel_build *added;

	vec_for_each(known, &fleet->builds)
		if (streq(known->arch, host->arch) && streq(known->release, host->release))
			return known;
	if (options->verbosity)
		complain("building for %s %s", host->arch, host->release);
	added = arena_new(options->arena, struct kernel_build, .arch = host->arch,
			  .release = host->release);
	vec_push(options->arena, &fleet->builds, added);
	side_build_start(&added->build, options, host->arch, host->release);
	return added;
}

static void send_module(struct fleet *fleet, struct remote *host)
{
	struct side_build *build = &build_for(fleet, host)->build;

	if (build->pid)
		return;
	if (build->module.length) {
		host->module = &build->module;
		host->state = REMOTE_SENDING;
		return;
	}
	complain("%s: cannot build for its kernel, %s", host->name, host->release);
	remote_end(host);
}

static void end_all(struct fleet *fleet)
{
	vec_for_each(host, &fleet->live)
		remote_end(host);
}

static void take_signal(struct fleet *fleet)
{
	struct signalfd_siginfo info;

	if (read(fleet->signals, &info, sizeof(info)) != sizeof(info))
		return;
	vec_for_each(kernel, &fleet->builds)
		side_build_finish(&kernel->build, false);
	if (info.ssi_signo == SIGCHLD)
		return;
	end_all(fleet);
	if (++fleet->signal_count >= SIGNALS_BEFORE_GIVING_UP)
		vec_for_each(host, &fleet->live)
			if (host->child.pid)
				kill(host->child.pid, SIGKILL);
}

static void relay_output(struct fleet *fleet, struct remote *host)
{
	STRBUF(lines);

	remote_read_output(host, &lines);
	if (fleet->output_closed || fd_write_all(fleet->output, lines.data, lines.length))
		return;
	/* A reader that has seen enough, such as head, is no fault. */
	if (errno != EPIPE)
		fleet->failed = !complain("cannot write the output: %s", strerror(errno));
	fleet->output_closed = true;
	end_all(fleet);
}

static void retire_ended_hosts(struct fleet *fleet)
{
	unsigned kept = 0;

	vec_for_each(host, &fleet->live)
		if (host->output.from >= 0 || host->errors.from >= 0)
			fleet->live.items[kept++] = host;
		else
			fleet->failed |= !remote_finish(host);
	fleet->live.count = kept;
}

static bool serve_once(struct fleet *fleet, struct pollfd *watched)
{
	struct pollfd *next = watched + 1;

	watched[0] = (struct pollfd){ .fd = fleet->signals, .events = POLLIN };
	vec_for_each(host, &fleet->live) {
		if (host->state == REMOTE_WAITING)
			send_module(fleet, host);
		next[WATCH_OUTPUT] = (struct pollfd){ .fd = host->output.from, .events = POLLIN };
		next[WATCH_ERRORS] = (struct pollfd){ .fd = host->errors.from, .events = POLLIN };
		next[WATCH_INPUT] =
			(struct pollfd){ .fd = host->state == REMOTE_SENDING ? host->input : -1,
					 .events = POLLOUT };
		next += WATCHES;
	}
	if (TEMP_FAILURE_RETRY(poll(watched, next - watched, -1)) < 0)
		return complain("cannot wait for the hosts: %s", strerror(errno));
	next = watched + 1;
	vec_for_each(host, &fleet->live) {
		if (next[WATCH_OUTPUT].revents)
			relay_output(fleet, host);
		if (next[WATCH_ERRORS].revents)
			remote_read_errors(host);
		if (next[WATCH_INPUT].revents && host->state == REMOTE_SENDING)
			remote_send(host);
		next += WATCHES;
	}
	if (watched[0].revents)
		take_signal(fleet);
	return true;
}

/* A thread, so that a slow reader of our output does not look like a dead connection. */
static void *send_heartbeats(void *data)
{
	const struct fleet *fleet = data;

	while (!sleep(REMOTE_HEARTBEAT_SECONDS) || errno == EINTR)
		vec_for_each(host, &fleet->hosts)
			remote_send_heartbeat(host);
	return NULL;
}

static void connect_host(struct fleet *fleet, const char *name)
{
	const struct options *options = fleet->options;
	struct arena *arena = options->arena;
	struct strings arguments = staprun_options(options, &(struct output_options){});
	unsigned index = fleet->hosts.count;
	struct remote *host = arena_new(
		arena, struct remote, .arena = arena, .name = name,
		.prefix = options->deploy.remote_prefix ? arena_printf(arena, "%u: ", index) : "");

	strings_add(arena, &arguments, "-r", arena_printf(arena, "%u:%s", index, name), "--",
		    "module");
	vec_extend(arena, &arguments, &options->assignments);
	remote_connect(host, options->deploy.ssh_config, &arguments);
	vec_push(arena, &fleet->hosts, host);
	vec_push(arena, &fleet->live, host);
}

static void serve(struct fleet *fleet)
{
	struct pollfd *watched = arena_alloc(fleet->options->arena,
					     (1 + WATCHES * fleet->hosts.count) * sizeof(*watched));
	pthread_t heart;

	errno = pthread_create(&heart, NULL, send_heartbeats, fleet);
	if (errno) {
		complain("cannot start a thread: %s", strerror(errno));
		return;
	}
	do
		retire_ended_hosts(fleet);
	while (fleet->live.count && serve_once(fleet, watched));
	pthread_cancel(heart);
	pthread_join(heart, NULL);
}

/* Each host takes three. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

bool run_on_fleet(struct options *options)
{
	const char *path = options->output.path;
	int file CLEANUP(close_fd) =
		path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
	sigset_t ending = block_ending_signals();
	int signals CLEANUP(close_fd) = signalfd(-1, &ending, SFD_CLOEXEC);
	struct fleet fleet = { options, .output = path ? file : STDOUT_FILENO, .signals = signals };

	if (path && file < 0)
		return complain("cannot write %s: %s", path, strerror(errno));
	signal(SIGPIPE, SIG_IGN);
	allow_many_descriptors();
	vec_for_each(name, &options->deploy.remotes)
		connect_host(&fleet, name);
	serve(&fleet);
	vec_for_each(host, &fleet.hosts)
		close_fd(&host->input);
	vec_for_each(kernel, &fleet.builds) {
		if (kernel->build.pid)
			kill(kernel->build.pid, SIGTERM);
		side_build_finish(&kernel->build, true);
		strbuf_deinit(&kernel->build.module);
	}
	return !fleet.failed && !fleet.live.count;
}
