// SPDX-License-Identifier: GPL-2.0-or-later
/* Handler context; script/spread.h says what protects all this. */
#include <linux/atomic.h>
#include <linux/cpumask.h>

#include "script/spread.h"

static void tw_recent_clear(struct tw_stat_share *share, struct tw_recent *recent)
{
	*recent = (struct tw_recent){ .key = recent == tw_recent_for(share, 0) };
}

/* Process context, with the memory zeroed. */
void tw_recents_init(struct tw_stat_share *share)
{
	tw_recent_clear(share, tw_recent_for(share, 0));
}

/* Other CPUs may be handing theirs over to the same row. */
void tw_recent_replace(struct tw_stat_share *share, long key, void *target, long pending)
{
	struct tw_recent *recent = tw_recent_for(share, key);

	if (recent->pending)
		atomic_long_add(recent->pending, (atomic_long_t *)recent->target);
	if (!recent->target) {
		recent->next_used = share->used_recents;
		share->used_recents = recent;
	}
	recent->key = key;
	recent->target = target;
	recent->pending = pending;
}

void tw_settle_rows(const struct tw_stats *stats)
{
	for (struct tw_stat_share *share = stats->shares; share <= stats->shares + nr_cpu_ids;
	     share++) {
		while (share->used_recents) {
			struct tw_recent *recent = share->used_recents;

			if (recent->pending)
				*(long *)recent->target += recent->pending;
			share->used_recents = recent->next_used;
			tw_recent_clear(share, recent);
		}
	}
}

void tw_settle_number(const struct tw_stats *stats, long *number)
{
	for (struct tw_stat_share *share = stats->shares; share <= stats->shares + nr_cpu_ids;
	     share++) {
		*number += share->pending;
		share->pending = 0;
	}
}
