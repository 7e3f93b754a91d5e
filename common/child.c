// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"

/* Bounded, since a compiler cache may leave a server behind. */
#define DESCENDANTS_WAIT_MS 5000

static bool redirect(int target, const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC, 0600);

	return fd >= 0 && dup2(fd, target) >= 0;
}

/* Returns only on failure, with errno set. */
static void become(const struct child *child)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, child->death_signal ?: SIGKILL);
	if (child->own_group)
		setpgid(0, 0);
	if (child->log && (!redirect(STDIN_FILENO, "/dev/null", O_RDONLY) ||
			   !redirect(STDOUT_FILENO, child->log, O_WRONLY | O_CREAT | O_APPEND) ||
			   dup2(STDOUT_FILENO, STDERR_FILENO) < 0))
		return;
	if (child->directory && chdir(child->directory))
		return;
	if (child->prepare)
		child->prepare(child->data);
	execvp(child->argv[0], (char *const *)child->argv);
}

bool child_start(struct child *child)
{
	int report[2] = { -1, -1 }, lifeline[2] = { -1, -1 }, error = 0;

	if (pipe2(report, O_CLOEXEC) || (child->wait_for_descendants && pipe2(lifeline, O_CLOEXEC)))
		child->pid = -1;
	else
		child->pid = fork();
	if (child->pid == 0) {
		if (child->wait_for_descendants)
			fcntl(lifeline[1], F_SETFD, 0);
		become(child);
		error = errno;
		fd_write_all(report[1], &error, sizeof(error));
		_exit(127);
	}
	if (child->pid < 0)
		error = errno;
	close_fd(&report[1]);
	close_fd(&lifeline[1]);
	child->lifeline = lifeline[0];
	if (error)
		close_fd(&child->lifeline);
	else if (TEMP_FAILURE_RETRY(read(report[0], &error, sizeof(error))) > 0)
		child_wait(child);
	close_fd(&report[0]);
	if (!error)
		return true;
	child->pid = 0;
	return complain("cannot run %s: %s", child->argv[0], strerror(error));
}

int child_wait(struct child *child)
{
	pid_t pid = child->pid;
	int status;

	child->pid = 0;
	if (pid <= 0)
		return 127;
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		status = W_EXITCODE(127, 0);
	if (child->wait_for_descendants) {
		if (status)
			poll(&(struct pollfd){ child->lifeline }, 1, DESCENDANTS_WAIT_MS);
		close_fd(&child->lifeline);
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int child_run(struct child *child)
{
	return child_start(child) ? child_wait(child) : 127;
}

void child_kill(struct child *child)
{
	if (child->pid <= 0)
		return;
	kill(child->pid, SIGKILL);
	child_wait(child);
}
