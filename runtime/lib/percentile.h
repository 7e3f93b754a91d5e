/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fine counts of statistics, and percentiles from them. Handler context, with stat.h's locks. */
#ifndef TW_LIB_PERCENTILE_H
#define TW_LIB_PERCENTILE_H

#include "script/stat.h"

#define TW_PERCENTILE_SCALE_MAX 1000000000

/* NULL if there is no memory, and the run has then failed. */
long *tw_fine_add_group(struct tw_context *c, struct tw_fine_counts *fine, long number);

tw_inline _Bool tw_fine_count(struct tw_context *c, const struct tw_stats *stats,
			      struct tw_stat *part, long value)
{
	struct tw_fine_counts *fine = tw_fine_counts(stats, part);
	unsigned long row = tw_scale_row(value, TW_FINE_BITS);
	long *group = fine->groups[row / TW_FINE_GROUP] ?:
			      tw_fine_add_group(c, fine, row / TW_FINE_GROUP);

	if (tw_likely(group))
		group[row % TW_FINE_GROUP]++;
	return group;
}

/* The least value that @share out of each @scale values do not exceed. */
long tw_percentile(struct tw_context *c, const struct tw_stats *stats, const struct tw_stat *parts,
		   long share, long scale);

#endif
