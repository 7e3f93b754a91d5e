/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Durations by name, counted for each power of two and each column of time. */
#ifndef TW_RECORDING_CONVERT_LATENCIES_H
#define TW_RECORDING_CONVERT_LATENCIES_H

#include <stdio.h>

#include "common/table.h"
#include "recording/convert/span.h"

struct latencies {
	struct arena *arena;
	struct span span;
	struct table series;
};

void latencies_add(struct latencies *latencies, const char *name, uint64_t time,
		   uint64_t nanoseconds);
void latencies_write_json(const struct latencies *latencies, FILE *out);

#endif
