// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls probed() under four frames, and prints what one call costs. */
#include <stdio.h>
#include <time.h>

#define CALLS 20000

volatile long sink;

__attribute__((noipa)) void probed(long value)
{
	sink = value;
}

__attribute__((noipa)) void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	for (long i = 0; !depth && i < CALLS; i++)
		probed(i);
	sink++;
}

int main(void)
{
	struct timespec start, end;

	/* The first hit pays for setting up. */
	probed(0);
	clock_gettime(CLOCK_MONOTONIC, &start);
	descend(3);
	clock_gettime(CLOCK_MONOTONIC, &end);
	fprintf(stderr, "COST %.1f\n",
		((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / CALLS);
	return 0;
}
