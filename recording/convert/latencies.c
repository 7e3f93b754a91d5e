// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/latencies.h"

#include <inttypes.h>

#include "recording/convert/escape.h"

/* Further names are counted together. */
#define SERIES_MAX 256
/* Bucket N has durations from 2^(N-1) up to 2^N nanoseconds; the last has all longer ones too. */
#define BUCKETS 44

struct series {
	uint64_t count, sum, max;
	uint64_t cells[SPAN_COLUMNS][BUCKETS];
};

void latencies_add(struct latencies *latencies, const char *name, uint64_t time,
		   uint64_t nanoseconds)
{
	struct series *series = table_get(&latencies->series, name);
	int bucket = nanoseconds ? 64 - __builtin_clzll(nanoseconds) : 0;

	if (!series && latencies->series.count >= SERIES_MAX) {
		name = "(all others)";
		series = table_get(&latencies->series, name);
	}
	if (!series) {
		series = arena_alloc(latencies->arena, sizeof(*series));
		table_put(latencies->arena, &latencies->series, name, series);
	}
	series->count++;
	series->sum += nanoseconds;
	series->max = MAX(series->max, nanoseconds);
	series->cells[span_column(latencies->span, time)][MIN(bucket, BUCKETS - 1)]++;
}

/* The cells are [column, bucket, count], for those that are not empty. */
void latencies_write_json(const struct latencies *latencies, FILE *out)
{
	struct strings names = table_keys(latencies->arena, &latencies->series);

	putc('[', out);
	vec_for_each(name, &names) {
		const struct series *series = table_get(&latencies->series, name);
		unsigned written = 0;

		fprintf(out, "%s\n{\"name\":", name_at ? "," : "");
		write_json_text(out, name);
		fprintf(out,
			",\"count\":%" PRIu64 ",\"sum\":%" PRIu64 ",\"max\":%" PRIu64
			",\"cells\":[",
			series->count, series->sum, series->max);
		for (int column = 0; column < SPAN_COLUMNS; column++)
			for (int bucket = 0; bucket < BUCKETS; bucket++)
				if (series->cells[column][bucket])
					fprintf(out, "%s[%d,%d,%" PRIu64 "]", written++ ? "," : "",
						column, bucket, series->cells[column][bucket]);
		fputs("]}", out);
	}
	putc(']', out);
}
