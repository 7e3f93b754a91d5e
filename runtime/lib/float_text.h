/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Doubles to and from decimal text. Any context. */
#ifndef TW_LIB_FLOAT_TEXT_H
#define TW_LIB_FLOAT_TEXT_H

#include "float.h"

/* In 32-bit pieces, since the kernel has no 128-bit division. A remainder sets the lowest bit. */
static inline unsigned __int128 tw_fp_tenth(unsigned __int128 x)
{
	unsigned __int128 quotient = 0;
	unsigned long rest = 0;

	for (int shift = 96; shift >= 0; shift -= 32) {
		rest = rest << 32 | (unsigned int)(x >> shift);
		quotient = quotient << 32 | rest / 10;
		rest %= 10;
	}
	return quotient | (rest != 0);
}

static inline unsigned long tw_fp_scale(unsigned long sign, unsigned __int128 digits, long power)
{
	long exponent = 0;

	if (!digits || power < -400)
		return sign;
	if (power > 400)
		return sign | TW_FP_INFINITY;
	for (; power > 0; power--, digits *= 10)
		for (; digits >> 123; exponent++)
			digits = digits >> 1 | (digits & 1);
	for (; power < 0; power++, digits = tw_fp_tenth(digits))
		for (; !(digits >> 126); exponent--)
			digits <<= 1;
	return tw_fp_pack(sign, digits, exponent);
}

/* Returns whether all of @text is a number such as -1.5e3. The first 36 digits count. */
static inline _Bool tw_fp_parse(const char *text, unsigned long *result)
{
	unsigned long sign = *text == '-' ? TW_FP_SIGN : 0;
	unsigned __int128 digits = 0;
	long power = 0, written = 0, direction;
	_Bool point = 0, any = 0;

	text += *text == '-' || *text == '+';
	for (; (*text >= '0' && *text <= '9') || (*text == '.' && !point); text++) {
		if (*text == '.') {
			point = 1;
		} else if (digits >> 120) {
			power += !point;
		} else {
			digits = digits * 10 + (*text - '0');
			power -= point;
			any = 1;
		}
	}
	if (*text == 'e' || *text == 'E') {
		direction = *++text == '-' ? -1 : 1;
		text += *text == '-' || *text == '+';
		any &= *text != '\0';
		for (; *text >= '0' && *text <= '9'; text++)
			written = written < 100000 ? written * 10 + (*text - '0') : written;
		power += direction * written;
	}
	*result = tw_fp_scale(sign, digits, power);
	return any && !*text;
}

/* Multiplies decimal digits, lowest first, by 2 to the @shift and adds @carry. Returns their count, or -1. */
static inline long tw_fp_grow(char *digits, long count, long room, long shift, unsigned long carry)
{
	for (long i = 0; i < count || carry; i++, carry /= 10) {
		if (i >= room)
			return -1;
		if (i < count)
			carry += (unsigned long)digits[i] << shift;
		else
			count++;
		digits[i] = (char)(carry % 10);
	}
	return count;
}

/* Moves the next decimal digit out of a binary fraction of 18 words, lowest first. */
static inline char tw_fp_next_digit(unsigned long *fraction)
{
	unsigned __int128 carry = 0;

	for (int i = 0; i < 18; i++, carry >>= 64) {
		carry += (unsigned __int128)fraction[i] * 10;
		fraction[i] = (unsigned long)carry;
	}
	return (char)carry;
}

/* As printf's %.*f for a finite number. Returns whether it fits in @size bytes. */
static inline _Bool tw_fp_format(char *to, long size, unsigned long a, long precision)
{
	long exponent, count = precision + 1, room = size - 3;
	unsigned long x = tw_fp_unpack(a, &exponent), fraction[18] = {}, rest = 0;

	if (precision < 0 || precision >= room)
		return 0;
	for (long bit = 0; bit < 53 && bit < -exponent; bit++)
		fraction[(1152 + exponent + bit) / 64] |= (x >> bit & 1)
							  << (1152 + exponent + bit) % 64;
	for (long i = precision - 1; i >= 0; i--)
		to[i] = tw_fp_next_digit(fraction);
	to[precision] = 0;
	count = tw_fp_grow(to + precision, 1, room - precision, 0,
			   exponent >= 0  ? x :
			   exponent > -53 ? x >> -exponent :
					    0);
	for (; exponent > 0 && count > 0; exponent -= 32)
		count = tw_fp_grow(to + precision, count, room - precision,
				   exponent < 32 ? exponent : 32, 0);
	if (count < 0)
		return 0;
	for (int i = 0; i < 18; i++)
		rest |= fraction[i] << (i == 17);
	count = tw_fp_grow(to, count + precision, room, 0,
			   fraction[17] >> 63 && (rest || (to[0] & 1)));
	if (count < 0)
		return 0;
	for (long i = count - 1; i >= 0; i--)
		to[i + (precision && i >= precision)] = (char)('0' + to[i]);
	if (precision) {
		to[precision] = '.';
		count++;
	}
	if (a & TW_FP_SIGN)
		to[count++] = '-';
	to[count] = '\0';
	for (long i = 0; i < --count; i++) {
		char swapped = to[i];

		to[i] = to[count];
		to[count] = swapped;
	}
	return 1;
}

#endif
