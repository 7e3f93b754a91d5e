/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread that gives the module tables for the user files that it finds mapped. */
#ifndef TW_STAPRUN_USER_TABLE_LOADER_H
#define TW_STAPRUN_USER_TABLE_LOADER_H

#include <pthread.h>
#include <stdatomic.h>

#include "common/cache.h"
#include "staprun/load/loader.h"
#include "staprun/user/stack_names.h"

struct table_loader {
	struct module *module;
	pid_t target; /* target(), or 0 */
	const char *command; /* -c, or NULL */
	int64_t namespace_pid;
	bool hide_warnings;

	struct stack_names *names; /* NULL if the module stores no stacks */
	struct arena arena;
	struct cache cache;
	bool with_lines, running;
	atomic_bool finishing;
	pthread_t thread;
};

/* Before the script starts, with the first group of members set. */
bool table_loader_start(struct table_loader *loader);

/* After the end probes. Reports what was cut short. */
void table_loader_finish(struct table_loader *loader);

#endif
