// SPDX-License-Identifier: GPL-2.0-or-later
/* pipeline STAGE MILLISECONDS: source | filter | sink, where one stage works that long on each item. */
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ITEMS 30

static long milliseconds;

static void work(long nanoseconds)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		for (volatile int i = 0; i < 100000; i++)
			;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec <
		 nanoseconds);
}

/* An item is a quarter of a pipe, so a fast stage waits for a slow one on either side. */
static int stage(const char *name, const char *slow, int in, int out)
{
	static char item[16384];

	prctl(PR_SET_NAME, name);
	for (int i = 0; i < ITEMS; i++) {
		for (ssize_t got, size = 0; in >= 0 && size < (ssize_t)sizeof(item); size += got)
			if ((got = read(in, item + size, sizeof(item) - size)) <= 0)
				return 1;
		if (strcmp(name, slow) == 0)
			work(milliseconds * 1000000);
		if (out >= 0 && write(out, item, sizeof(item)) != sizeof(item))
			return 1;
	}
	return 0;
}

int main(int argc, char **argv)
{
	static const char *const names[] = { "source", "filter", "sink" };
	int first[2], second[2], status, failed = 0;

	if (argc != 3 || pipe(first) || pipe(second))
		return 1;
	milliseconds = atol(argv[2]);
	for (int i = 0; i < 3; i++)
		if (fork() == 0)
			return stage(names[i], argv[1], (int[]){ -1, first[0], second[0] }[i],
				     (int[]){ first[1], second[1], -1 }[i]);
	while (wait(&status) > 0)
		failed |= status;
	return failed != 0;
}
