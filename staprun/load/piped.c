// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/load/piped.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/file.h"
#include "common/module_file.h"
#include "common/remote_protocol.h"
#include "common/signals.h"

static int connection = -1;

static bool has_input(void)
{
	return TEMP_FAILURE_RETRY(poll(&(struct pollfd){ .fd = connection, .events = POLLIN }, 1,
				       REMOTE_SILENCE_SECONDS * 1000)) > 0;
}

static bool receive(struct strbuf *data, size_t size)
{
	char block[65536];

	while (data->length < size) {
		ssize_t got = read(connection, block, MIN(sizeof(block), size - data->length));

		if (got <= 0)
			return false;
		strbuf_add(data, block, got);
	}
	return true;
}

static void do_nothing(int number UNUSED)
{
}

/* A write to a dead connection blocks for ever. Interrupted, it starts again on /dev/null. */
static void discard_output(void)
{
	int null CLEANUP(close_fd) = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct arena arena CLEANUP(arena_deinit) = {};
	struct strings threads = list_directory(&arena, "/proc/self/task");

	dup2(null, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);
	sigaction(SIGURG, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART },
		  NULL);
	vec_for_each(thread, &threads)
		tgkill(getpid(), (pid_t)strtol(thread, NULL, 10), SIGURG);
}

static void *watch_connection(void *data UNUSED)
{
	char beats[64];
	bool alive;

	do
		alive = has_input();
	while (alive && read(connection, beats, sizeof(beats)) > 0);
	if (!alive)
		discard_output();
	kill(getpid(), SIGTERM);
	return NULL;
}

bool piped_receive(struct strbuf *image)
{
	int null CLEANUP(close_fd) = open("/dev/null", O_RDONLY | O_CLOEXEC);
	struct utsname host;
	pthread_t watcher;
	uint64_t size;
	STRBUF(header);

	/* The -c command must not read what stap sends. */
	connection = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
	dup2(null, STDIN_FILENO);
	uname(&host);
	dprintf(STDOUT_FILENO, "\n" REMOTE_GREETING " %s %s\n", host.machine, host.release);
	/* stap has no module for us, and has said why. */
	if (!receive(&header, sizeof(size)))
		return false;
	memcpy(&size, header.data, sizeof(size));
	if (le64toh(size) > MODULE_SIZE_MAX)
		return complain("a module can be at most %u MiB", MODULE_SIZE_MAX >> 20);
	if (!receive(image, le64toh(size)))
		return complain("the connection ended before the module had arrived");
	block_ending_signals();
	errno = pthread_create(&watcher, NULL, watch_connection, NULL);
	return errno ? complain("cannot start a thread: %s", strerror(errno)) :
		       !pthread_detach(watcher);
}
