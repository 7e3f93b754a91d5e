/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread that merges the rings' units in time order and hands them to the printer. */
#ifndef TW_STAPRUN_RELAY_H
#define TW_STAPRUN_RELAY_H

#include <pthread.h>
#include <stdatomic.h>

#include "staprun/loader.h"
#include "staprun/printer.h"

struct relay {
	struct module *module;
	struct record_formats formats;
	struct printer printer;
	struct ring *rings;
	struct ring **waiting; /* a heap of the rings that have a unit, the oldest on top */
	unsigned ring_count, waiting_count;
	size_t ring_size, mapped_size;
	int trouble; /* an eventfd that is set when output can no longer be written */
	atomic_bool finishing;
	bool running, damaged;
	pthread_t thread;
};

/* relay_finish() is needed even if this fails. */
bool relay_start(struct relay *relay, struct module *module, const struct tw_setup *setup,
		 int output, bool hide_warnings);

/* Once no handler can run: prints what is left. Returns whether all output was written. */
bool relay_finish(struct relay *relay);

#endif
