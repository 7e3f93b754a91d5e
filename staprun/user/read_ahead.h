/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has the module ask for the files that its first stacks are likely to pass through. */
#ifndef TW_STAPRUN_USER_READ_AHEAD_H
#define TW_STAPRUN_USER_READ_AHEAD_H

#include <sys/types.h>

#include "staprun/load/loader.h"

/* Those of the target, or of the @command that it is about to run, and those that are probed. */
void read_ahead_for_target(struct module *module, pid_t target, const char *command);

/* Those of every process. */
void read_ahead_for_host(struct module *module);

/* The root folder of a process, if it has its own; else "". */
const char *process_root(struct arena *arena, long long pid);

#endif
