/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * IEEE 754 double precision in integers, since handlers may not use the FPU. Results round to
 * nearest, ties to even. Any context. It includes nothing, so a unit test can compare it with an FPU.
 */
#ifndef TW_LIB_FLOAT_H
#define TW_LIB_FLOAT_H

#define TW_FP_SIGN (1UL << 63)
#define TW_FP_INFINITY (0x7ffUL << 52)
#define TW_FP_NAN (0xfffUL << 51)

static inline _Bool tw_fp_is_nan(unsigned long x)
{
	return (x & ~TW_FP_SIGN) > TW_FP_INFINITY;
}

static inline _Bool tw_fp_is_infinite(unsigned long x)
{
	return (x & ~TW_FP_SIGN) == TW_FP_INFINITY;
}

static inline _Bool tw_fp_is_zero(unsigned long x)
{
	return !(x & ~TW_FP_SIGN);
}

/* The magnitude is the result, whose bit 52 is set unless it is 0, times 2 to the @exponent. */
static inline unsigned long tw_fp_unpack(unsigned long x, long *exponent)
{
	unsigned long fraction = x & ((1UL << 52) - 1), field = x >> 52 & 0x7ff;
	int shift = field || !fraction ? 0 : __builtin_clzl(fraction) - 11;

	*exponent = field ? (long)field - 1075 : -1074 - shift;
	return field ? fraction | 1UL << 52 : fraction << shift;
}

/* @digits is below 2^127. If bits were lost on the way, its lowest is set. */
static inline unsigned long tw_fp_pack(unsigned long sign, unsigned __int128 digits, long exponent)
{
	unsigned long high = (unsigned long)(digits >> 64), kept;
	long shift;

	if (!digits)
		return sign;
	shift = (high ? 127 - __builtin_clzl(high) : 63 - __builtin_clzl((unsigned long)digits)) -
		52;
	if (exponent + shift < -1074)
		shift = -1074 - exponent;
	if (shift > 127)
		return sign;
	if (exponent + shift > 971)
		return sign | TW_FP_INFINITY;
	kept = (unsigned long)(shift > 0 ? digits >> shift : digits << -shift);
	if (shift > 0 && (digits >> (shift - 1) & 1) &&
	    ((kept & 1) || (digits & (((unsigned __int128)1 << (shift - 1)) - 1))))
		kept++;
	return sign | (((unsigned long)(exponent + shift + 1074) << 52) + kept);
}

static inline unsigned long tw_fp_add(unsigned long a, unsigned long b)
{
	unsigned long large = (a & ~TW_FP_SIGN) < (b & ~TW_FP_SIGN) ? b : a, small = a ^ b ^ large;
	unsigned __int128 x, y;
	long ex, ey, gap;

	if (tw_fp_is_nan(large) || (tw_fp_is_infinite(a) && (a ^ b) == TW_FP_SIGN))
		return TW_FP_NAN;
	if ((a ^ b) == TW_FP_SIGN)
		return 0;
	if (tw_fp_is_infinite(large) || tw_fp_is_zero(small))
		return large;
	x = (unsigned __int128)tw_fp_unpack(large, &ex) << 64;
	y = (unsigned __int128)tw_fp_unpack(small, &ey) << 64;
	gap = ex - ey;
	y = gap > 64 ? 1 : y >> gap;
	return tw_fp_pack(large & TW_FP_SIGN, (a ^ b) & TW_FP_SIGN ? x - y : x + y, ex - 64);
}

static inline unsigned long tw_fp_multiply(unsigned long a, unsigned long b)
{
	unsigned long sign = (a ^ b) & TW_FP_SIGN;
	long ex, ey;
	unsigned __int128 product = (unsigned __int128)tw_fp_unpack(a, &ex) * tw_fp_unpack(b, &ey);

	if (tw_fp_is_nan(a) || tw_fp_is_nan(b))
		return TW_FP_NAN;
	if (tw_fp_is_infinite(a) || tw_fp_is_infinite(b))
		return product ? sign | TW_FP_INFINITY : TW_FP_NAN;
	return tw_fp_pack(sign, product, ex + ey);
}

/* Long division for @steps bits. Returns the quotient's last 64, and leaves twice the remainder. */
static inline unsigned long tw_fp_divide_bits(unsigned long *x, unsigned long y, long steps)
{
	unsigned long quotient = 0;

	for (; steps > 0; steps--) {
		quotient = quotient << 1 | (*x >= y);
		*x = (*x >= y ? *x - y : *x) << 1;
	}
	return quotient;
}

static inline unsigned long tw_fp_divide(unsigned long a, unsigned long b)
{
	long ex, ey;
	unsigned long sign = (a ^ b) & TW_FP_SIGN, x = tw_fp_unpack(a, &ex),
		      y = tw_fp_unpack(b, &ey);
	unsigned long quotient;

	if (tw_fp_is_nan(a) || tw_fp_is_nan(b) || (!x && !y) ||
	    (tw_fp_is_infinite(a) && tw_fp_is_infinite(b)))
		return TW_FP_NAN;
	if (tw_fp_is_infinite(a) || !y)
		return sign | TW_FP_INFINITY;
	if (tw_fp_is_infinite(b))
		return sign;
	quotient = tw_fp_divide_bits(&x, y, 61);
	return tw_fp_pack(sign, quotient | (x != 0), ex - ey - 60);
}

/* As C's remainder(): the quotient rounds to the nearest integer. */
static inline unsigned long tw_fp_remainder(unsigned long a, unsigned long b)
{
	long ex, ey;
	unsigned long sign = a & TW_FP_SIGN, x = tw_fp_unpack(a, &ex), y = tw_fp_unpack(b, &ey),
		      odd;

	if (tw_fp_is_nan(a) || tw_fp_is_nan(b) || tw_fp_is_infinite(a) || !y)
		return TW_FP_NAN;
	if (tw_fp_is_infinite(b) || !x || ex < ey - 1)
		return a;
	odd = tw_fp_divide_bits(&x, y, ex - ey + 1) & 1;
	if (x > y || (x == y && odd))
		return tw_fp_pack(sign ^ TW_FP_SIGN, 2 * y - x, ey - 1);
	return tw_fp_pack(sign, x, ey - 1);
}

static inline unsigned long tw_fp_square_root(unsigned long a)
{
	long exponent;
	unsigned __int128 x = tw_fp_unpack(a, &exponent);
	unsigned long root = 0;

	if (!x || a == TW_FP_INFINITY)
		return a;
	if (a > TW_FP_INFINITY)
		return TW_FP_NAN;
	x <<= 64 + (exponent & 1);
	exponent -= 64 + (exponent & 1);
	for (unsigned long bit = 1UL << 59; bit; bit >>= 1)
		if ((unsigned __int128)(root | bit) * (root | bit) <= x)
			root |= bit;
	return tw_fp_pack(0, root | ((unsigned __int128)root * root != x), exponent / 2);
}

/* -1, 0 or 1; or 2 if either is not a number. */
static inline int tw_fp_compare(unsigned long a, unsigned long b)
{
	long x = a & TW_FP_SIGN ? -(long)(a & ~TW_FP_SIGN) : (long)a;
	long y = b & TW_FP_SIGN ? -(long)(b & ~TW_FP_SIGN) : (long)b;

	return tw_fp_is_nan(a) || tw_fp_is_nan(b) ? 2 : (x > y) - (x < y);
}

static inline unsigned long tw_fp_from_long(long value)
{
	return tw_fp_pack(value & TW_FP_SIGN,
			  value < 0 ? -(unsigned long)value : (unsigned long)value, 0);
}

static inline unsigned long tw_fp_from_single(unsigned int x)
{
	unsigned long sign = (unsigned long)(x >> 31) << 63, fraction = x & 0x7fffff;
	long field = x >> 23 & 0xff;

	if (field == 0xff)
		return sign | TW_FP_INFINITY | fraction << 29;
	return tw_fp_pack(sign, field ? fraction | 0x800000 : fraction, (field ?: 1) - 150);
}

enum { TW_FP_NEAREST, TW_FP_TO_ZERO, TW_FP_DOWN, TW_FP_UP, TW_FP_NEAREST_AWAY, TW_FP_ODD = 6 };

/* Returns whether the result fits. */
static inline _Bool tw_fp_to_long(unsigned long a, long mode, long *result)
{
	long exponent;
	unsigned __int128 x = tw_fp_unpack(a, &exponent);
	unsigned long whole, part, negative = a >> 63;

	if (exponent > 11)
		return 0;
	x = exponent < -64 ? x != 0 : x << (64 + exponent);
	whole = (unsigned long)(x >> 64);
	part = (unsigned long)x;
	if (mode == TW_FP_NEAREST)
		whole += part > TW_FP_SIGN || (part == TW_FP_SIGN && (whole & 1));
	else if (mode == TW_FP_NEAREST_AWAY)
		whole += part >= TW_FP_SIGN;
	else if (mode == (negative ? TW_FP_DOWN : TW_FP_UP))
		whole += part != 0;
	else if (mode >= 5)
		whole |= part != 0;
	*result = (long)(negative ? -whole : whole);
	return whole < TW_FP_SIGN + negative;
}

#endif
