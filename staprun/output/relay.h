/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread that empties the rings: in time order to the printer, or as they are to the recorder. */
#ifndef TW_STAPRUN_OUTPUT_RELAY_H
#define TW_STAPRUN_OUTPUT_RELAY_H

#include <pthread.h>
#include <stdatomic.h>

#include "staprun/load/loader.h"
#include "staprun/output/printer.h"
#include "staprun/output/recorder.h"

struct relay {
	struct module *module;
	struct record_formats formats;
	struct printer printer;
	struct output_file text;
	struct recorder *recorder; /* or NULL */
	struct ring *rings;
	struct ring **waiting; /* a heap of the rings that have a unit, the oldest on top */
	unsigned ring_count, waiting_count;
	unsigned ring_numbers; /* that there can be */
	size_t ring_size, mapped_size;
	int trouble; /* an eventfd that is set when output can no longer be written */
	uint64_t idle_wait; /* nanoseconds */
	atomic_bool has_started, finishing, switching;
	atomic_bool holding; /* the output is for a later staprun */
	bool running, damaged, lacks_ring;
	bool has_begun; /* to replace what the output files held */
	pthread_t thread;
};

/* relay_finish() is needed even if this fails. */
bool relay_open(struct relay *relay, struct module *module, const struct tw_setup *setup,
		const struct output_options *options, bool hide_warnings);
/* Before the start. @names may be NULL. */
void relay_name_stacks(struct relay *relay, struct stack_names *names);
bool relay_start(struct relay *relay, bool is_running);

/* The script has started. One that fails to leaves the output files as they were. */
void relay_note_start(struct relay *relay);

/* Has the output go on in the next numbered file. */
void relay_switch_file(struct relay *relay);

/* Once no handler can run: prints what is left. Returns whether all output was written. */
bool relay_finish(struct relay *relay);

#endif
