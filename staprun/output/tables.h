/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tool's events, as tables or as JSON lines. tapsets/tool.stp says which, in events of its own. */
#ifndef TW_STAPRUN_OUTPUT_TABLES_H
#define TW_STAPRUN_OUTPUT_TABLES_H

#include "recording/stream.h"
#include "staprun/user/stack_names.h"

struct tables {
	struct tw_sink *sink;
	struct stack_names *stacks; /* or NULL */
	int64_t clock_offset;
	bool is_terminal;

	/* What the tool has asked for. */
	bool is_json, shows_container, redraws, has_interval;
	bool is_report; /* so its rows have no time of their own */
	uint64_t report_time; /* of one that has yet to print anything; or 0 */

	/* The table in progress. Its rows wait, so that the columns can fit them. */
	const struct record_format *format;
	bool has_header;
	unsigned widths[TW_FORMAT_ARGS_MAX + 1];
	struct arena arena;
	struct strings cells;
};

void tables_init(struct tables *tables, struct tw_sink *sink, bool is_terminal);

/* Returns false for a record that is printed as usual; what came before it has then been written. */
bool tables_take(struct tables *tables, const struct record *record, uint64_t time);

void tables_flush(struct tables *tables);

/* In JSON: adds @text, with each line that is not yet an object made into one. */
void tables_wrap_text(const char *text, size_t length, bool is_profile, struct strbuf *out);

#endif
