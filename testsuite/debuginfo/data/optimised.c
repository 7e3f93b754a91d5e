// SPDX-License-Identifier: GPL-2.0-or-later
/* A program whose variables the compiler describes with floats and implicit pointers. */
#define PROBED __attribute__((noipa))

struct pair {
	long first, second;
};

PROBED static void opaque(void)
{
}

PROBED static double scale(double value, float factor, long count)
{
	double total = value * factor + (double)count;
	float half = factor / 2;

	__asm__ volatile("nop"); /* floats */
	return value + 1;
}

static inline long sum(const struct pair *pair, const long *extra)
{
	opaque();
	return pair->first + pair->second + *extra;
}

PROBED static long scattered(long first, long second)
{
	struct pair pair = { first, second };

	return sum(&pair, &pair.second);
}

static inline long square_of_next(long value)
{
	value++;
	return value * value;
}

PROBED static long brief(long value)
{
	return square_of_next(value);
}

int main(void)
{
	brief(6);
	scale(1.5, 3, 10);
	scattered(30, 12);

	return 0;
}
