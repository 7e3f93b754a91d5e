// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/local.h"

#include <signal.h>
#include <sys/wait.h>

#include "common/child.h"
#include "common/signals.h"

int launch_local(const struct strings *staprun)
{
	/* If we are killed, the session still ends in good order. */
	struct child child = { staprun->items, .death_signal = SIGTERM };
	sigset_t watched = block_ending_signals();
	siginfo_t info;

	if (!child_start(&child))
		return 1;
	for (;;) {
		int number = sigwaitinfo(&watched, &info);

		if (number == SIGCHLD) {
			info.si_pid = 0;
			if (waitid(P_PID, child.pid, &info, WEXITED | WNOHANG | WNOWAIT) ||
			    info.si_pid)
				return child_wait(&child);
		} else if (number > 0 && info.si_code != SI_KERNEL) {
			/* The terminal has sent its own to staprun too. */
			kill(child.pid, number);
		}
	}
}
