// SPDX-License-Identifier: GPL-2.0-or-later
/* The runtime's single-precision conversions, against this machine's FPU. */
#pragma GCC diagnostic ignored "-Wunused-parameter" /* as in the kernel's build */
#include "runtime/lib/location.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define ROUNDS 1000000

static uint64_t next_random(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005 + 1442695040888963407;
	return *seed ^ *seed >> 31;
}

static uint32_t bits_of(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static void doubles_round_to_floats(void **state)
{
	uint64_t seed = 1;

	for (int i = 0; i < ROUNDS; i++) {
		/* Exponents reach past both ends of a float's, and low digits are often zero, to make ties. */
		uint64_t digits = next_random(&seed) & 0x800fffffffffffff & ~0UL << i % 40;
		uint64_t bits = digits | (1023 - 160 + next_random(&seed) % 300) << 52;
		double value;

		memcpy(&value, &bits, sizeof(value));
		assert_int_equal(tw_float_narrow(bits, 4), bits_of((float)value));
	}
	assert_int_equal(tw_float_narrow(TW_FP_INFINITY, 4), 0x7f800000);
	assert_int_equal(tw_float_narrow(TW_FP_SIGN, 4), 0x80000000);
}

static void integers_round_once(void **state)
{
	uint64_t seed = 2;

	for (int i = 0; i < ROUNDS; i++) {
		uint64_t value = next_random(&seed) >> i % 64;

		assert_int_equal(tw_float_from_integer(NULL, (long)value, 0, 4),
				 bits_of((float)value));
		assert_int_equal(tw_float_from_integer(NULL, (long)value, 1, 4),
				 bits_of((float)(long)value));
	}
	assert_int_equal(tw_float_from_integer(NULL, 0x4000004000000001, 1, 4), 0x5e800001);
	assert_int_equal(tw_float_to_integer(NULL, 0x5f400000, 4, 8), 3UL << 62);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(doubles_round_to_floats),
					    cmocka_unit_test(integers_round_once) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
