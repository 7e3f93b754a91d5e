// SPDX-License-Identifier: GPL-2.0-or-later
/* hammer CALLS: each of two CPUs makes that many getpriority() calls, whose `who` counts up. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MARK 77

static long calls;

static void *hammer(void *cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET((long)cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		abort();
	for (long i = 0; i < calls; i++)
		syscall(SYS_getpriority, MARK, i);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t other;

	calls = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	pthread_create(&other, NULL, hammer, (void *)1);
	hammer(NULL);
	return pthread_join(other, NULL);
}
