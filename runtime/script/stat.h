/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Statistics. Each CPU has its own slab, which starts with its lock and shares no cache line with
 * another's. `<<<` holds only its own CPU's lock; reading and deleting hold every CPU's. Where
 * only begin and end probes do either, the translator leaves the locks out.
 */
#ifndef TW_SCRIPT_STAT_H
#define TW_SCRIPT_STAT_H

#include "lock.h"

/* What `<<<` keeps besides the count: only what the script reads. */
enum {
	TW_STAT_SUM = 1,
	TW_STAT_RANGE = 2,
	TW_STAT_SQUARES = 4,
	TW_STAT_LOG = 8,
	TW_STAT_LINEAR = 16,
};

enum tw_extractor { TW_COUNT, TW_SUM, TW_MIN, TW_MAX, TW_AVG, TW_VARIANCE };

#define TW_LOG_BUCKETS 128
#define TW_LOG_ZERO 64
#define TW_STAT_SLAB_HEADER 8

/* All zero when empty. */
struct tw_stat {
	long count, sum, min, max;
	unsigned long squares_low, squares_high;
	long buckets[];
};

struct tw_stats {
	char *slabs;
	unsigned long slab_size;
	unsigned long stat_size;
	long bucket_count;
	long low, high, step; /* of a linear histogram; step is 0 for a logarithmic one */
};

tw_inline struct tw_stat *tw_stat_at(const struct tw_stats *stats, unsigned long cpu,
				     unsigned long index)
{
	return (struct tw_stat *)(stats->slabs + cpu * stats->slab_size + TW_STAT_SLAB_HEADER +
				  index * stats->stat_size);
}

tw_inline struct tw_lock *tw_stats_lock(const struct tw_stats *stats, unsigned long cpu)
{
	return (struct tw_lock *)(stats->slabs + cpu * stats->slab_size);
}

tw_inline long tw_log_bucket(long value)
{
	if (value > 0)
		return TW_LOG_ZERO + 64 - __builtin_clzl(value);
	return value ? TW_LOG_ZERO - 64 + __builtin_clzl(-(unsigned long)value) : TW_LOG_ZERO;
}

tw_inline long tw_linear_bucket(const struct tw_stats *stats, long value)
{
	unsigned long steps = ((unsigned long)value - stats->low) / stats->step;

	if (value < stats->low)
		return 0;
	return steps >= (unsigned long)stats->bucket_count - 2 ? stats->bucket_count - 1 :
								 (long)steps + 1;
}

tw_inline void tw_stat_add(struct tw_context *c, const struct tw_stats *stats, unsigned long index,
			   long value, int kept)
{
	struct tw_stat *stat = tw_stat_at(stats, c->cpu, index);

	if (kept & TW_STAT_RANGE) {
		if (!stat->count || value < stat->min)
			stat->min = value;
		if (!stat->count || value > stat->max)
			stat->max = value;
	}
	stat->count++;
	if (kept & TW_STAT_SUM)
		stat->sum += value;
	if (kept & TW_STAT_SQUARES) {
		unsigned __int128 square = (__int128)value * value;

		stat->squares_low += (unsigned long)square;
		stat->squares_high +=
			(unsigned long)(square >> 64) + (stat->squares_low < (unsigned long)square);
	}
	if (kept & TW_STAT_LOG)
		stat->buckets[tw_log_bucket(value)]++;
	if (kept & TW_STAT_LINEAR)
		stat->buckets[tw_linear_bucket(stats, value)]++;
}

tw_inline _Bool tw_lock_own(struct tw_context *c, const struct tw_stats *stats)
{
	return tw_lock_write(c, tw_stats_lock(stats, c->cpu));
}

tw_inline void tw_unlock_own(struct tw_context *c, const struct tw_stats *stats)
{
	tw_unlock_write(c, tw_stats_lock(stats, c->cpu));
}

_Bool tw_lock_all(struct tw_context *c, const struct tw_stats *stats);
void tw_unlock_all(struct tw_context *c, const struct tw_stats *stats);

/* Below, an index of -1 is an array element that does not exist. */
long tw_stat_extract(struct tw_context *c, const struct tw_stats *stats, long index,
		     enum tw_extractor extractor);
long tw_stat_bucket(struct tw_context *c, const struct tw_stats *stats, long index, long bucket);
void tw_stat_clear(const struct tw_stats *stats, long index);

/* Prints the histogram; or, given a string buffer, writes it there. */
void tw_stat_print(struct tw_context *c, const struct tw_stats *stats, long index, char *to);

#endif
