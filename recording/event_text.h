/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of a kernel event, as ftrace would print it. No input makes it read out of bounds. */
#ifndef TW_RECORDING_EVENT_TEXT_H
#define TW_RECORDING_EVENT_TEXT_H

#include "recording/stream.h"

struct text_maker {
	struct arena *scratch; /* each call below clears it */

	/* Names a place in the kernel's code as %pS does; NULL if it has no name. */
	const char *(*name_place)(const struct text_maker *maker, uint64_t address);
	const void *symbols;
};

/* The line of any record that has a format. */
void record_write_line(struct tw_sink *sink, const struct record *record,
		       const struct text_maker *maker);

/* For a field with a `shown` expression. */
const char *record_field_text(const struct record *record, const struct field *field,
			      const struct text_maker *maker);

#endif
