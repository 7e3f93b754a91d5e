// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * calls N [TURNS] makes N getppid calls, with a loop of so many turns before each.
 * calls -t VALUE... prints the microseconds that getpgid(-VALUE) takes, for each.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void time_each(char **values)
{
	for (; *values; values++) {
		long value = atol(*values), start = now();

		syscall(SYS_getpgid, -value);
		printf("took %ld\n", now() - start);
	}
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "-t")) {
		time_each(argv + 2);
		return 0;
	}
	for (long i = atol(argv[1]); i > 0; i--) {
		for (volatile long turn = argc > 2 ? atol(argv[2]) : 0; turn > 0; turn--)
			continue;
		getppid();
	}
	return 0;
}
