/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Rows that split each power of two into 1 << bits equal parts, over all 64-bit numbers. Those below
 * the row of 0 mirror those above it.
 */
#ifndef TW_SCRIPT_SCALE_H
#define TW_SCRIPT_SCALE_H

#include "context.h"

/* There are twice as many rows as this. */
#define TW_SCALE_ZERO(bits) ((64L - (bits)) << (bits))

tw_inline long tw_scale_row(long value, int bits)
{
	unsigned long magnitude = value < 0 ? -(unsigned long)value : (unsigned long)value;
	int shift = 63 - __builtin_clzl(magnitude | 1UL << bits) - bits;
	long distance = ((long)shift << bits) + (long)(magnitude >> shift);

	return TW_SCALE_ZERO(bits) + (value < 0 ? -distance : distance);
}

/* The number in @row that is nearest to 0. One row past the last gives the least number. */
tw_inline long tw_scale_start(long row, int bits)
{
	long distance =
		row < TW_SCALE_ZERO(bits) ? TW_SCALE_ZERO(bits) - row : row - TW_SCALE_ZERO(bits);
	long shift = distance >> bits ? (distance >> bits) - 1 : 0;
	unsigned long magnitude = (unsigned long)(distance - (shift << bits)) << shift;

	return (long)(row < TW_SCALE_ZERO(bits) ? -magnitude : magnitude);
}

tw_inline long tw_scale_lowest(long row, int bits)
{
	return row < TW_SCALE_ZERO(bits) && row ? tw_scale_start(row - 1, bits) + 1 :
						  tw_scale_start(row, bits);
}

tw_inline long tw_scale_highest(long row, int bits)
{
	return row < TW_SCALE_ZERO(bits) ? tw_scale_start(row, bits) :
					   (long)((unsigned long)tw_scale_start(row + 1, bits) - 1);
}

#endif
