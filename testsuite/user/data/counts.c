// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions and lines that an optimiser turns into loops, copies and choices. A marked line says how often it runs. */
#include <string.h>

#include "apart.h"

volatile long sink;
volatile int seven = 7, one = 1;
int table[16];

APART void use(int x)
{
	sink = x;
}

APART void once_drain(volatile int *left)
{
	while (--*left > 0)
		continue;
}

APART void once_count_down(int n)
{
	do {
		sink = n;
	} while (--n > 0);
}

static inline __attribute__((always_inline)) int inlined_get(int i)
{
	return table[i];
}

static inline __attribute__((always_inline)) void inlined_drain(volatile int *left)
{
	while (--*left > 0)
		continue;
}

static inline __attribute__((always_inline)) void inlined_use(int i)
{
	use(i);
}

APART void once_inlines(int n, volatile int *left)
{
	for (int i = 0; i < n; i++)
		use(inlined_get(i));
	inlined_drain(left);
	for (int i = 0; i < 3; i++)
		inlined_use(i);
}

#define TWO_STEPS(x)    \
	do {            \
		use(x); \
		sink++; \
	} while (0)

APART void lines(int odd)
{
	for (int i = 0; i < 3; i++)
		sink = i; /* RUNS 12 */
	if (odd)
		use(1); /* RUNS 2 */
	sink = 5; /* RUNS 4 */
	if (odd)
		once_count_down(3);
	for (int i = 0; i < 2; i++)
		use(i); /* RUNS 8 */
	for (int i = 0; i < seven; i++)
		TWO_STEPS(i); /* RUNS 28 */
	sink = table[odd] * seven + table[seven] / one; /* RUNS 4 */
}

static int first_choice(int x)
{
	sink = x;
	return 1;
}

static int second_choice(int x)
{
	sink = -x;
	return 2;
}

void *choose(void)
{
	return one ? second_choice : first_choice;
}

int once_chosen(int x) __attribute__((ifunc("choose")));

int main(void)
{
	static char from[2000], to[2000];
	volatile int left = 4;

	once_drain(&left);
	left = 3;
	once_drain(&left);
	left = 5;
	once_inlines(seven, &left);
	for (int i = 0; i < 4 * one; i++) {
		lines(i & 1);
		once_chosen(i);
		memset(from, i, 1234 * one);
		memcpy(to, from, 1234 * one);
	}
	return 0;
}
