// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading statistics. Handler context, holding every CPU's lock; they are summed as they are read. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "script/stat.h"

#define TW_STEPS_PER_PART 32
#define TW_STEPS_PER_VARIANCE 6000

static void tw_stat_total(const struct tw_stat *parts, struct tw_stat *total)
{
	for (const struct tw_stat *part = parts; part; part = part->next) {
		if (!part->count)
			continue;
		total->min = total->count ? min(total->min, part->min) : part->min;
		total->max = total->count ? max(total->max, part->max) : part->max;
		total->count += part->count;
		total->sum += part->sum;
		total->squares_low += part->squares_low;
		total->squares_high +=
			part->squares_high + (total->squares_low < part->squares_low);
	}
}

/* The kernel has no 128-bit division. */
static unsigned __int128 tw_divide_wide(unsigned __int128 dividend, unsigned long divisor)
{
	unsigned __int128 remainder = 0;

	for (int bit = 0; bit < 128; bit++) {
		remainder = remainder << 1 | dividend >> 127;
		dividend <<= 1;
		if (remainder >= divisor) {
			remainder -= divisor;
			dividend |= 1;
		}
	}
	return dividend;
}

/*
 * Exact, rounded down. With sum = n q + r, the squared distances from the mean add up to
 * squares - q (sum + r) - r r / n.
 */
static long tw_stat_variance(const struct tw_stat *total)
{
	long n = total->count, q = total->sum / n, r = total->sum % n;
	unsigned __int128 spread =
		(unsigned __int128)total->squares_high << 64 | total->squares_low;

	if (n < 2)
		return 0;
	spread -= (__int128)q * ((__int128)total->sum + r);
	spread -= tw_divide_wide((__int128)r * r + n - 1, n);
	return (long)tw_divide_wide(spread, n - 1);
}

unsigned long tw_stat_extract_cost(const struct tw_stat *parts, enum tw_extractor extractor)
{
	unsigned long steps = extractor == TW_VARIANCE ? TW_STEPS_PER_VARIANCE : TW_STEPS_PER_PART;

	for (; parts; parts = parts->next)
		steps += TW_STEPS_PER_PART;
	return steps;
}

long tw_stat_extract(struct tw_context *c, const struct tw_stats *stats,
		     const struct tw_stat *parts, enum tw_extractor extractor)
{
	struct tw_stat total = {};

	tw_charge(c, tw_stat_extract_cost(parts, extractor));
	tw_stat_total(parts, &total);
	if (extractor == TW_COUNT)
		return total.count;
	if (extractor == TW_SUM)
		return total.sum;
	if (!total.count) {
		tw_error(c, "empty aggregate");
		return 0;
	}
	if (extractor == TW_MIN)
		return total.min;
	if (extractor == TW_MAX)
		return total.max;
	return extractor == TW_AVG ? total.sum / total.count : tw_stat_variance(&total);
}

long tw_stat_fine_total(const struct tw_stats *stats, const struct tw_stat *parts, long first,
			long last)
{
	long total = 0;

	for (; parts; parts = parts->next) {
		for (long row = first; row <= last; row++) {
			const long *group =
				tw_fine_counts(stats, parts)->groups[row / TW_FINE_GROUP];

			if (group)
				total += group[row % TW_FINE_GROUP];
			else
				row |= TW_FINE_GROUP - 1;
		}
	}
	return total;
}

long tw_stat_bucket(struct tw_context *c, const struct tw_stats *stats, const struct tw_stat *parts,
		    long bucket)
{
	long total = 0;

	if (!parts)
		tw_error(c, "aggregate element not found");
	else if (bucket < 0 || bucket >= stats->bucket_count)
		tw_error(c, "histogram index out of range");
	else if (stats->is_log_linear)
		total = tw_stat_fine_total(
			stats, parts,
			tw_scale_row(tw_scale_lowest(bucket, stats->row_bits), TW_FINE_BITS),
			tw_scale_row(tw_scale_highest(bucket, stats->row_bits), TW_FINE_BITS));
	else
		for (; parts; parts = parts->next)
			total += parts->buckets[bucket];
	return total;
}

static unsigned long tw_clear_words(long *word, const long *end)
{
	unsigned long steps = 4 * (end - word);

	while (word < end)
		*word++ = 0;
	return steps;
}

static unsigned long tw_clear_fine_counts(struct tw_fine_counts *fine)
{
	unsigned long steps = 4 * TW_FINE_GROUPS;

	for (int i = 0; i < TW_FINE_GROUPS; i++)
		if (fine->groups[i])
			steps += tw_clear_words(fine->groups[i], fine->groups[i] + TW_FINE_GROUP);
	return steps;
}

unsigned long tw_stat_clear(const struct tw_stats *stats, struct tw_stat *parts)
{
	unsigned long steps = 0;

	for (struct tw_stat *part = parts; part; part = part->next) {
		steps += TW_STEPS_PER_PART;
		if (!part->count)
			continue;
		steps += tw_clear_words(&part->count, part->buckets + tw_stat_own_buckets(stats));
		if (stats->has_fine_counts)
			steps += tw_clear_fine_counts(tw_fine_counts(stats, part));
	}
	return steps;
}
