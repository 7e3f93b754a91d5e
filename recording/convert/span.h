/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The time that a recording covers, in the columns that a page draws. */
#ifndef TW_RECORDING_CONVERT_SPAN_H
#define TW_RECORDING_CONVERT_SPAN_H

#include <stdint.h>

#define SPAN_COLUMNS 240

struct span {
	uint64_t start, end;
};

static inline uint64_t span_column_width(struct span span)
{
	return (span.end - span.start) / SPAN_COLUMNS + 1;
}

static inline unsigned span_column(struct span span, uint64_t time)
{
	uint64_t column = (time - span.start) / span_column_width(span);

	return column < SPAN_COLUMNS ? column : SPAN_COLUMNS - 1;
}

#endif
