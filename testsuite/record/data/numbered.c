// SPDX-License-Identifier: GPL-2.0-or-later
/* numbered THREADS COUNT: each thread, on its own CPU, calls getpriority(77 + its number, 0..COUNT-1). */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long count;

static void *run(void *data)
{
	long number = (long)data;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(number, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	for (long i = 0; i < count; i++)
		syscall(SYS_getpriority, 77 + number, i);
	return NULL;
}

int main(int argc, char **argv)
{
	long threads = argc == 3 ? atol(argv[1]) : 0;
	pthread_t ids[8];

	count = threads ? atol(argv[2]) : 0;
	for (long i = 0; i < threads; i++)
		pthread_create(&ids[i], NULL, run, (void *)i);
	for (long i = 0; i < threads; i++)
		pthread_join(ids[i], NULL);
	return !threads;
}
