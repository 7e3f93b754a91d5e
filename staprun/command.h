/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The -c command. It is forked early, so that its pid is known, and held until the probes are on. */
#ifndef TW_STAPRUN_COMMAND_H
#define TW_STAPRUN_COMMAND_H

#include <sys/types.h>

#include "common/util.h"

struct command {
	const char *text;
	pid_t pid; /* 0: none, or it has ended */
	int gate; /* a byte written here lets it go */
	bool failed;
};

bool command_prepare(struct command *command, const char *text);
void command_release(struct command *command);

/* Whether it has ended. If it failed, that is reported. */
bool command_has_ended(struct command *command);

/* Ends it, if it is still there. */
void command_stop(struct command *command);

#endif
