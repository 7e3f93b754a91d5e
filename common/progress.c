// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/progress.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define FIRST_SECONDS 2
#define LATER_SECONDS 5

struct child progress_start(const char *doing)
{
	pid_t parent = getpid(), pid = isatty(STDERR_FILENO) ? fork() : -1;
	sigset_t all;

	if (pid)
		return (struct child){ .pid = pid };
	/* The parent's handlers clean up after the parent. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sleep(FIRST_SECONDS);
	for (unsigned seconds = FIRST_SECONDS; getppid() == parent; seconds += LATER_SECONDS) {
		complain("still %s, after %u s", doing, seconds);
		sleep(LATER_SECONDS);
	}
	_exit(0);
}
