// SPDX-License-Identifier: GPL-2.0-or-later
/* The integer-only floating point, against the host's FPU and C library. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "runtime/lib/float_text.h"

#define ROUNDS 100000

union number {
	unsigned long bits;
	double value;
};

/* Edge cases, small halves, numbers of like size and any bits, in equal parts. */
static union number draw(void)
{
	static const unsigned long edges[] = {
		0, 1, 1UL << 52, TW_FP_INFINITY - 1, TW_FP_INFINITY, TW_FP_NAN
	};
	static unsigned long state = 1;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	switch (state >> 20 & 3) {
	case 0:
		return (union number){ edges[state % 6] | (state & TW_FP_SIGN) };
	case 1:
		return (union number){ .value = (double)((long)(state % 401) - 200) / 8 };
	case 2:
		return (union number){ (state & ~TW_FP_INFINITY) | (1000 + state % 80) << 52 };
	default:
		return (union number){ state };
	}
}

static void assert_same(unsigned long bits, double value)
{
	if (__builtin_isnan(value))
		assert_true(tw_fp_is_nan(bits));
	else
		assert_int_equal(bits, ((union number){ .value = value }).bits);
}

static void test_arithmetic(void **state __attribute__((unused)))
{
	for (int i = 0; i < ROUNDS; i++) {
		union number a = draw(), b = draw();
		unsigned int single = (unsigned int)(a.bits >> 32);
		float narrow;
		long whole;

		assert_same(tw_fp_add(a.bits, b.bits), a.value + b.value);
		assert_same(tw_fp_multiply(a.bits, b.bits), a.value * b.value);
		assert_same(tw_fp_divide(a.bits, b.bits), a.value / b.value);
		assert_same(tw_fp_from_long((long)a.bits), (double)(long)a.bits);
		memcpy(&narrow, &single, sizeof(narrow));
		assert_same(tw_fp_from_single(single), narrow);
		assert_int_equal(tw_fp_compare(a.bits, b.bits) < 0, a.value < b.value);
		assert_int_equal(tw_fp_compare(a.bits, b.bits) == 0, a.value == b.value);
		assert_int_equal(tw_fp_to_long(a.bits, TW_FP_TO_ZERO, &whole),
				 a.value >= -0x1p63 && a.value < 0x1p63);
		if (a.value >= -0x1p63 && a.value < 0x1p63)
			assert_int_equal(whole, (long)a.value);
		/* In binary, the root of a rounded square is the number itself. */
		if (a.value > 1e-150 && a.value < 1e150)
			assert_same(tw_fp_square_root(tw_fp_multiply(a.bits, a.bits)), a.value);
	}
}

static void test_text(void **state __attribute__((unused)))
{
	for (int i = 0; i < ROUNDS / 10; i++) {
		union number a = draw();
		char ours[512], theirs[512];
		unsigned long parsed;

		if (!__builtin_isfinite(a.value))
			continue;
		assert_true(tw_fp_format(ours, sizeof(ours), a.bits, i % 20));
		snprintf(theirs, sizeof(theirs), "%.*f", i % 20, a.value);
		assert_string_equal(ours, theirs);
		assert_false(tw_fp_format(ours, (long)strlen(theirs), a.bits, i % 20));
		snprintf(theirs, sizeof(theirs), "%.*g", 1 + i % 20, a.value);
		assert_true(tw_fp_parse(theirs, &parsed));
		assert_same(parsed, strtod(theirs, NULL));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_arithmetic),
					    cmocka_unit_test(test_text) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
