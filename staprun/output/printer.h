/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns records into text, messages and commands. Only the relay's thread uses it. */
#ifndef TW_STAPRUN_OUTPUT_PRINTER_H
#define TW_STAPRUN_OUTPUT_PRINTER_H

#include "common/output_file.h"
#include "common/table.h"
#include "recording/stream.h"
#include "staprun/output/profile_sums.h"
#include "staprun/output/tables.h"

struct printer {
	struct tw_sink sink;
	struct output_file *file;
	struct stack_names *stacks; /* or NULL */
	struct stack_symbols *symbols; /* once an event has named a place in the kernel */
	struct strbuf held; /* output that waits for a stack, from held_at on */
	size_t held_at;
	bool is_profile;
	struct profile_sums sums;
	struct tables tables; /* with no sink, unless it is a tool */
	bool hide_warnings;
	bool coloured;
	bool repeats_warnings;
	struct arena arena, scratch;
	struct table warnings; /* those shown */
	unsigned long repeated_warnings;
	unsigned running_commands;
	char buffer[65536];
};

void printer_init(struct printer *printer, struct output_file *file, bool hide_warnings);
void printer_show_tables(struct printer *printer); /* for a tool */
void printer_take(struct printer *printer, const struct record *record, uint64_t time);
void printer_flush(struct printer *printer);

/* Flushes, and waits for the commands that system() started. */
void printer_finish(struct printer *printer);

#endif
