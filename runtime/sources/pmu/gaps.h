/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Measuring a kind of hook: the measuring thread passes a row of marks, some of them in the hook's
 * callback, many times. The least gap between two leaves out cold caches and interrupts.
 */
#ifndef TW_SOURCES_PMU_GAPS_H
#define TW_SOURCES_PMU_GAPS_H

#include "meter.h"

#define TW_GAPS_MAX TW_STEP_CLASSES

extern u64 tw_gaps[TW_GAPS_MAX][TW_COUNTERS_MAX];

/* Process context. The current thread is the measuring one from the first until the second. */
int tw_gaps_open(void);
void tw_gaps_close(void);
void tw_gaps_begin(unsigned int marks);

/* Any context, inside the meter. Other threads' calls do nothing. */
void tw_gaps_note(void);

/* As a hook's wrapper does it: the arguments are kept across the meter's call. */
#define TW_MARK(first, second)                                           \
	TW_METERED(TW_HOOK_FREE, ({                                      \
			   asm volatile("" : : "r"(first), "r"(second)); \
			   tw_gaps_note();                               \
		   }))

void tw_gaps_mark(void);

/* 0 if it was never seen, or is less than @part. */
static inline u64 tw_gap_less(unsigned int gap, unsigned int counter, u64 part)
{
	return tw_gaps[gap][counter] == U64_MAX ?
		       0 :
		       tw_gaps[gap][counter] - min(tw_gaps[gap][counter], part);
}

#endif
