/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Operators that C leaves undefined for some operands. Overflow wraps: the kernel's flags say so. */
#ifndef TW_SCRIPT_ARITHMETIC_H
#define TW_SCRIPT_ARITHMETIC_H

#include "context.h"

tw_inline long tw_divide(struct tw_context *c, long a, long b)
{
	if (tw_unlikely(!b)) {
		tw_error(c, "division by 0");
		return 0;
	}
	return b == -1 ? (long)-(unsigned long)a : a / b;
}

tw_inline long tw_remainder(struct tw_context *c, long a, long b)
{
	if (tw_unlikely(!b)) {
		tw_error(c, "division by 0");
		return 0;
	}
	return b == -1 ? 0 : a % b;
}

tw_inline long tw_shift_left(long a, long count)
{
	return (long)((unsigned long)a << (count & 63));
}

tw_inline long tw_shift_right(long a, long count)
{
	return a >> (count & 63);
}

tw_inline long tw_shift_right_unsigned(long a, long count)
{
	return (long)((unsigned long)a >> (count & 63));
}

/* @bits bits of @value, from bit @first, as a C integer of that width would hold them. */
tw_inline long tw_extract(struct tw_context *c, long value, long first, long bits, long is_signed)
{
	unsigned long top = (unsigned long)value << (64 - first - bits);

	return is_signed ? (long)top >> (64 - bits) : (long)(top >> (64 - bits));
}

#endif
