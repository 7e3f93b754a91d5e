// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * numbered THREADS COUNT [FIRST PID]: each thread, on its own CPU, calls getpriority(77 + its number,
 * 0..COUNT-1). The process PID is stopped until the first thread has made FIRST calls.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long count, first;
static pid_t stopped;

static void *run(void *data)
{
	long number = (long)data;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(number, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	for (long i = 0; i < count; i++) {
		if (stopped && !number && i == first)
			kill(stopped, SIGCONT);
		syscall(SYS_getpriority, 77 + number, i);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	long threads = argc >= 3 ? atol(argv[1]) : 0;
	pthread_t ids[8];

	count = threads ? atol(argv[2]) : 0;
	if (argc == 5) {
		first = atol(argv[3]);
		stopped = atoi(argv[4]);
		kill(stopped, SIGSTOP);
	}
	for (long i = 0; i < threads; i++)
		pthread_create(&ids[i], NULL, run, (void *)i);
	for (long i = 0; i < threads; i++)
		pthread_join(ids[i], NULL);
	return !threads;
}
