// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include "common/file.h"

static int parent = -1;

bool daemon_start(void)
{
	int ends[2], status = 0;
	pid_t child;
	char byte;

	if (pipe2(ends, O_CLOEXEC) || (child = fork()) < 0)
		return complain("cannot go into the background: %s", strerror(errno));
	close(ends[child != 0]);
	if (!child) {
		parent = ends[1];
		setsid();
		return true;
	}
	if (TEMP_FAILURE_RETRY(read(ends[0], &byte, 1)) == 1)
		_exit(0);
	waitpid(child, &status, 0);
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

static ssize_t write_to_log(void *cookie UNUSED, const char *text, size_t size)
{
	syslog(LOG_DAEMON | LOG_WARNING, "%.*s", (int)size, text);
	return (ssize_t)size;
}

void daemon_announce(void)
{
	int nothing CLEANUP(close_fd) = -1;
	FILE *log;

	if (parent < 0)
		return;
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	for (int fd = STDIN_FILENO; nothing >= 0 && fd <= STDERR_FILENO; fd++)
		dup2(nothing, fd);
	log = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = write_to_log });
	if (log && !setvbuf(log, NULL, _IOLBF, 0))
		stderr = log;
	fd_write_all(parent, "", 1);
	close_fd(&parent);
}
