/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Child processes. Arguments are passed as they are, never through a shell. */
#ifndef TW_COMMON_CHILD_H
#define TW_COMMON_CHILD_H

#include <sys/types.h>

#include "common/strbuf.h"

struct child {
	const char *const *argv;
	const char *directory; /* NULL: ours */
	const char *log; /* a file for its output, which also closes its input; NULL: ours */
	bool own_group; /* keeps the terminal's signals from it */
	bool wait_for_descendants; /* if it fails, they get a few seconds to end too */
	int death_signal; /* what it gets if we die first; 0: SIGKILL */
	void (*prepare)(void *data); /* runs in the child, before exec */
	void *data;
	pid_t pid;
	int lifeline; /* a pipe that hangs up when the last descendant has gone */
};

/* Complains and returns false if the program cannot be started. */
bool child_start(struct child *child);

/* The exit status, or 128 plus the signal that ended it. */
int child_wait(struct child *child);

/* Starts and waits; 127 if it could not be started. */
int child_run(struct child *child);

/* Ends a child, if it was started and not yet waited for. */
void child_kill(struct child *child);

#endif
