/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every format's writer works with. */
#ifndef TW_RECORDING_CONVERT_CONVERSION_H
#define TW_RECORDING_CONVERT_CONVERSION_H

#include <inttypes.h>
#include <stdio.h>

#include "recording/convert/reader.h"

struct conversion {
	struct arena *arena;
	struct strings paths;
	const char *output_path; /* NULL: the standard output */
	const char *thread; /* whose critical path to follow: an id or a name; or NULL */
	const char *weight; /* the field that a stack counts for; or NULL for 1 */
	const char *title;
	const char *unit; /* of a profile's weights; or NULL */
	const char *base_path; /* of a profile to compare with; or NULL */
	bool is_folded; /* the input is text, and there is no recording */
	bool is_one_run; /* files of several runs are refused */
	struct recording recording;
	FILE *out; /* NULL if the writer makes its own output */
	uint64_t lost;
	bool rewound; /* so messages and losses have been seen */
};

struct converter {
	const char *name;
	bool (*write)(struct conversion *conversion);
	const char *help;
	bool makes_own_output;
	bool is_profile; /* so it reads folded stacks too */
};

/* Opens the recording and the output, runs the writer, and reports what was lost. */
bool conversion_run(struct conversion *conversion, const struct converter *converter);

/* The first and last steps of that. The second is needed even if the first fails. */
bool conversion_open(struct conversion *conversion, bool takes_folded);
bool conversion_close(struct conversion *conversion);

/* Messages go to the standard error as well, as they did live. Commands are never run. */
bool conversion_next(struct conversion *conversion, struct event *event);
void conversion_rewind(struct conversion *conversion);

/* Replaces @text with what the event printed; false if it is of a kind that prints nothing. */
bool event_text(const struct event *event, struct strbuf *text);

bool convert_to_text(struct conversion *conversion);

#endif
