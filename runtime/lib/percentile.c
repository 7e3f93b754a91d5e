// SPDX-License-Identifier: GPL-2.0-or-later
#include "percentile.h"

#include <linux/kernel.h>

#include "core/gate.h"
#include "state/reserve.h"

#define TW_ROWS_PER_STEP 4 /* of the search, in steps of a part's usual cost */

long *tw_fine_add_group(struct tw_context *c, struct tw_fine_counts *fine, long number)
{
	long *group = fine->has_group ?
			      tw_reserve_take(tw_cpu_of(c), sizeof(fine->first_group), TW_PRIVATE) :
			      fine->first_group;

	if (group) {
		fine->has_group = true;
		fine->groups[number] = group;
	} else if (tw_reserve_is_at_limit()) {
		tw_error(c, "no memory is left for percentiles, check STP_MAXMEMORY");
	} else {
		atomic_long_inc(&tw_state.unstored_rows);
		tw_gate_abandon(tw_cpu_of(c), "no memory for percentiles was ready in time");
	}
	return group;
}

/* Rows from @row on, in steps of @step, until they hold *rank values. That becomes the rank among the last step's. */
static long tw_find_rank(const struct tw_stats *stats, const struct tw_stat *parts, long row,
			 long step, long *rank)
{
	for (; row + step < TW_FINE_GROUPS * TW_FINE_GROUP; row += step) {
		long count = tw_stat_fine_total(stats, parts, row, row + step - 1);

		if (count >= *rank)
			break;
		*rank -= count;
	}
	return row;
}

long tw_percentile(struct tw_context *c, const struct tw_stats *stats, const struct tw_stat *parts,
		   long share, long scale)
{
	long least = tw_stat_extract(c, stats, parts, TW_MIN),
	     most = tw_stat_extract(c, stats, parts, TW_MAX);
	long count = tw_stat_extract(c, stats, parts, TW_COUNT), rank, row, lowest;

	if (scale < 1 || scale > TW_PERCENTILE_SCALE_MAX)
		tw_error(c, "a percentile's scale must be from 1 to %d, not %ld",
			 TW_PERCENTILE_SCALE_MAX, scale);
	else if (share < 0 || share > scale)
		tw_error(c, "a percentile must be from 0 to %ld, not %ld", scale, share);
	if (c->last_error)
		return 0;
	rank = count / scale * share + DIV_ROUND_UP(count % scale * share, scale);
	if (rank <= 1 || rank == count)
		return rank <= 1 ? least : most;
	row = tw_scale_row(least, TW_FINE_BITS) & -TW_FINE_GROUP;
	if (!tw_charge(c, (tw_scale_row(most, TW_FINE_BITS) - row + 2 * TW_FINE_GROUP) /
				  TW_ROWS_PER_STEP * tw_stat_extract_cost(parts, TW_COUNT)))
		return 0;
	row = tw_find_rank(stats, parts, row, TW_FINE_GROUP, &rank);
	row = tw_find_rank(stats, parts, row, 1, &rank);
	lowest = tw_scale_lowest(row, TW_FINE_BITS);
	return clamp(lowest + (tw_scale_highest(row, TW_FINE_BITS) - lowest) / 2, least, most);
}
