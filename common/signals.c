// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/signals.h"

#include "common/util.h"

static const int ending[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

sigset_t block_ending_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(ending); i++) {
		struct sigaction action;

		/* nohup asks for a hang-up to be ignored. */
		if (ending[i] != SIGHUP || sigaction(SIGHUP, NULL, &action) ||
		    action.sa_handler != SIG_IGN)
			sigaddset(&set, ending[i]);
	}
	sigaddset(&set, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return set;
}

bool ending_signal_is_pending(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(ending); i++)
		if (sigismember(&pending, ending[i]))
			return true;
	return false;
}
