/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What DWARF's location expressions need beyond integers. A float is its bits, and its @size is 4
 * or 8. A double has enough digits that one operation on floats rounds the same by way of it.
 */
#ifndef TW_LIB_LOCATION_H
#define TW_LIB_LOCATION_H

#include "float.h"
#include "script/context.h"

static inline long tw_location_give_up(struct tw_context *c)
{
	tw_error(c, "this variable's location takes too many turns of a loop to follow");
	return 0;
}

static inline unsigned long tw_float_widen(long bits, long size)
{
	return size == 4 ? tw_fp_from_single((unsigned int)bits) : (unsigned long)bits;
}

static inline long tw_float_narrow(unsigned long x, long size)
{
	unsigned long sign = x >> 63 << 31, digits;
	long exponent, shift;

	if (size == 8)
		return (long)x;
	if (tw_fp_is_nan(x))
		return (long)(sign | 0x7fc00000);
	digits = tw_fp_unpack(x, &exponent);
	shift = exponent + 29 < -149 ? -149 - exponent : 29;
	if (!digits || shift > 54)
		return (long)sign;
	if (exponent + shift > 104)
		return (long)(sign | 0x7f800000);
	digits = (digits + (1UL << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
	return (long)(sign | (((unsigned long)(exponent + shift + 149) << 23) + digits));
}

static inline long tw_float_resize(struct tw_context *c, long bits, long size, long new_size)
{
	return tw_float_narrow(tw_float_widen(bits, size), new_size);
}

/* C leaves a result that does not fit undefined. */
static inline long tw_float_to_integer(struct tw_context *c, long bits, long size, long new_size)
{
	long result = 0, exponent;
	unsigned long x = tw_float_widen(bits, size), digits = tw_fp_unpack(x, &exponent);

	if (!tw_fp_to_long(x, TW_FP_TO_ZERO, &result) && exponent == 11)
		return (long)(digits << 11);
	return result;
}

static inline long tw_float_from_integer(struct tw_context *c, long value, long is_signed,
					 long size)
{
	unsigned long sign = is_signed ? value & TW_FP_SIGN : 0;
	unsigned long digits = sign ? -(unsigned long)value : (unsigned long)value;

	/* One bit stands for all that a double would round away, so that there is only one rounding. */
	if (size == 4 && digits >> 53 && digits & 0x7ff)
		digits = (digits & ~0x7ffUL) | 0x800;
	return tw_float_narrow(tw_fp_pack(sign, digits, 0), size);
}

static inline long tw_float_add(struct tw_context *c, long a, long b, long size)
{
	return tw_float_narrow(tw_fp_add(tw_float_widen(a, size), tw_float_widen(b, size)), size);
}

static inline long tw_float_subtract(struct tw_context *c, long a, long b, long size)
{
	return tw_float_add(c, a, (long)(b ^ 1UL << (8 * size - 1)), size);
}

static inline long tw_float_multiply(struct tw_context *c, long a, long b, long size)
{
	return tw_float_narrow(tw_fp_multiply(tw_float_widen(a, size), tw_float_widen(b, size)),
			       size);
}

static inline long tw_float_divide(struct tw_context *c, long a, long b, long size)
{
	return tw_float_narrow(tw_fp_divide(tw_float_widen(a, size), tw_float_widen(b, size)),
			       size);
}

/* @outcomes has a bit for each that makes it true: less, equal, greater, unordered. */
static inline long tw_float_compare(struct tw_context *c, long a, long b, long size, long outcomes)
{
	return outcomes >> (tw_fp_compare(tw_float_widen(a, size), tw_float_widen(b, size)) + 1) &
	       1;
}

#endif
