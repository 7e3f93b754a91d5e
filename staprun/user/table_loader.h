/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread that gives the module tables for the user files that it finds mapped. */
#ifndef TW_STAPRUN_USER_TABLE_LOADER_H
#define TW_STAPRUN_USER_TABLE_LOADER_H

#include <pthread.h>
#include <stdatomic.h>

#include "staprun/load/loader.h"
#include "staprun/options.h"

struct supplier {
	struct module *module;
	bool with_lines, hide_warnings, running;
	atomic_bool finishing;
	pthread_t thread;
};

/* Before the script starts; @target is target(). */
bool supplier_start(struct supplier *supplier, struct module *module,
		    const struct run_options *options, pid_t target);

/* After the end probes. Reports what was cut short. */
void supplier_finish(struct supplier *supplier);

#endif
