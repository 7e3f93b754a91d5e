// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions of known lengths. It prints that of getppid() in the kernel, where the clock counts instructions. */
#include <stdio.h>
#include <sys/sdt.h>
#include <sys/syscall.h>
#include <time.h>

#include "known/spin.h"
#include "marks.h"

#define APART __attribute__((noipa))

APART void leaf(void)
{
	SPIN(50);
}

APART void outer(int calls)
{
	while (calls--)
		leaf();
	SPIN(1000);
}

APART void marked(void)
{
	DTRACE_PROBE(known, begin);
	SPIN(50);
	DTRACE_PROBE(known, end);
}

static long time_of(long call)
{
	struct timespec start, end;
	long least = 1000000000;

	for (int round = 0; round < 5; round++) {
		clock_gettime(CLOCK_MONOTONIC, &start);
		for (int i = 0; i < 16; i++)
			syscall(call);
		clock_gettime(CLOCK_MONOTONIC, &end);
		end.tv_nsec += (end.tv_sec - start.tv_sec) * 1000000000 - start.tv_nsec;
		least = end.tv_nsec < least ? end.tv_nsec : least;
	}
	return least / 16;
}

int main(void)
{
	for (int i = 0; i < 20; i++) {
		outer(i == 7 ? 30 : 10);
		marked();
	}
	printf("getppid %ld\n", time_of(SYS_getppid) - time_of(MARK_NOTHING));
	return 0;
}
