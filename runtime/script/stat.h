/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Statistics. Each is a list of parts, one for each context that has added to it, in that context's
 * own memory. `<<<` holds only its own CPU's lock; reading and deleting hold every CPU's. Where
 * only begin and end probes do either, the translator leaves the locks out.
 */
#ifndef TW_SCRIPT_STAT_H
#define TW_SCRIPT_STAT_H

#include "lock.h"
#include "scale.h"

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

/* One context's part. */
struct tw_stat {
	struct tw_stat *next;
	unsigned long share; /* whose it is */

	/* All zero when it is empty. */
	long count, sum, min, max;
	unsigned long squares_low, squares_high;
	long buckets[];
};

/* The middle of a fine row is within 1/64 of all that is in it. */
#define TW_FINE_BITS 5
#define TW_FINE_GROUP (1 << TW_FINE_BITS)
#define TW_FINE_GROUPS (2 * TW_SCALE_ZERO(TW_FINE_BITS) / TW_FINE_GROUP)

/* It follows a part, for percentiles. A group of rows is made when a value first falls in it, and is kept. */
struct tw_fine_counts {
	long *groups[TW_FINE_GROUPS];
	long first_group[TW_FINE_GROUP]; /* so that a first value needs no memory */
	_Bool has_group;
};

struct tw_stat_share {
	struct tw_lock lock;
	struct tw_stat *part; /* of a scalar */
	long pending; /* this and the rest are spread.h's */
	struct tw_recent *recents, *used_recents;
} __attribute__((__aligned__(TW_CACHE_LINE)));

/* What a scalar and an array both have. */
struct tw_stats {
	struct tw_stat_share *shares;
	struct tw_stat *parts; /* of a scalar */
	unsigned long part_size;
	long bucket_count;
	long low, high, step; /* of a linear histogram; step is 0 for a logarithmic one */
	_Bool has_fine_counts;
	_Bool is_log_linear; /* its buckets are sums of fine counts */
	int row_bits; /* then, of its scale */
};

tw_inline long tw_stat_own_buckets(const struct tw_stats *stats)
{
	return stats->is_log_linear ? 0 : stats->bucket_count;
}

tw_inline struct tw_fine_counts *tw_fine_counts(const struct tw_stats *stats,
						const struct tw_stat *part)
{
	return (struct tw_fine_counts *)(part->buckets + tw_stat_own_buckets(stats));
}

tw_inline struct tw_stat_share *tw_own_share(const struct tw_context *c,
					     const struct tw_stats *stats)
{
	return (struct tw_stat_share *)((char *)stats->shares + c->share);
}

tw_inline struct tw_stat *tw_stat_own_part(struct tw_context *c, const struct tw_stats *stats)
{
	return tw_own_share(c, stats)->part;
}

/* Any context. Other CPUs may be adding theirs, or reading the list. */
tw_inline void tw_stat_join(struct tw_stat **parts, struct tw_stat *part)
{
	part->next = __atomic_load_n(parts, __ATOMIC_RELAXED);
	while (!__atomic_compare_exchange_n(parts, &part->next, part, 0, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED))
		continue;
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

tw_inline void tw_stat_add(const struct tw_stats *stats, struct tw_stat *stat, long value, int kept)
{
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
	return tw_lock_write(c, &tw_own_share(c, stats)->lock);
}

tw_inline void tw_unlock_own(struct tw_context *c, const struct tw_stats *stats)
{
	tw_unlock_write(c, &tw_own_share(c, stats)->lock);
}

_Bool tw_lock_all(struct tw_context *c, const struct tw_stats *stats);
void tw_unlock_all(struct tw_context *c, const struct tw_stats *stats);

/* Below, no @parts is an array element that does not exist. */
long tw_stat_extract(struct tw_context *c, const struct tw_stats *stats,
		     const struct tw_stat *parts, enum tw_extractor extractor);
long tw_stat_bucket(struct tw_context *c, const struct tw_stats *stats, const struct tw_stat *parts,
		    long bucket);

/* How many values are in the fine rows from @first to @last. */
long tw_stat_fine_total(const struct tw_stats *stats, const struct tw_stat *parts, long first,
			long last);

/* Returns the steps that it took. */
unsigned long tw_stat_clear(const struct tw_stats *stats, struct tw_stat *parts);

/* Prints the histogram; or, given a string buffer, writes it there. */
void tw_stat_print(struct tw_context *c, const struct tw_stats *stats, const struct tw_stat *parts,
		   char *to);

/* The most steps that tw_stat_extract() takes. */
unsigned long tw_stat_extract_cost(const struct tw_stat *parts, enum tw_extractor extractor);

#endif
