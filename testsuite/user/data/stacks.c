// SPDX-License-Identifier: GPL-2.0-or-later
/* Known stacks. Each ends in getppid(), or in a loop or a sleep for a profiler to find. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "apart.h"

static volatile long sink;

APART void mark(void)
{
	sink += getppid();
}

APART void descend(long depth)
{
	if (depth > 1)
		descend(depth - 1);
	else
		mark();
	sink++;
}

static inline __attribute__((always_inline)) void inner(void)
{
	mark();
	sink++;
}

static inline __attribute__((always_inline)) void outer(void)
{
	inner();
	sink++;
}

APART void holder(void)
{
	outer();
	sink++;
}

/* The bits of a number choose the calls, so each number has a stack of its own. */
void choose(long number, int bits);

APART void left(long number, int bits)
{
	choose(number, bits);
	sink++;
}

APART void right(long number, int bits)
{
	choose(number, bits);
	sink--;
}

APART void choose(long number, int bits)
{
	if (!bits)
		mark();
	else
		(number & 1 ? right : left)(number >> 1, bits - 1);
	sink++;
}

/* Prints where each was loaded. */
APART void load(char **paths)
{
	for (; *paths; paths++) {
		void *library = dlopen(*paths, RTLD_NOW);
		void (*enter)(void) = dlsym(library, "enter");

		fprintf(stderr, "at %p\n", enter);
		enter();
		dlclose(library);
	}
}

/* Code with a frame pointer, which calls its argument. */
#ifdef __x86_64__
static const unsigned char caller[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#else
static const unsigned caller[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0 };
#endif

/* The same memory is given each name in turn. */
APART void generate(char **names)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[40];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	memcpy(code, caller, sizeof(caller));
	__builtin___clear_cache(code, code + sizeof(caller));
	for (; *names; names++) {
		fprintf(map, "%lx %zx %s\n", (unsigned long)code, sizeof(caller), *names);
		fflush(map);
		usleep(500000);
		((void (*)(void (*)(void)))code)(mark);
		usleep(500000);
	}
	fclose(map);
}

APART void spin(long milliseconds)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		for (int i = 0; i < 100000; i++)
			sink++;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec <
		 milliseconds * 1000000);
}

APART void nap(long milliseconds)
{
	usleep(milliseconds * 1000);
	sink++;
}

APART void *hang(void *unused)
{
	sink += pause();
	return NULL;
}

int main(int argc, char **argv)
{
	long number = argc > 2 ? atol(argv[2]) : 0;
	pthread_t thread;

	if (!strcmp(argv[1], "descend"))
		descend(number);
	if (!strcmp(argv[1], "inline"))
		holder();
	for (long i = 0; !strcmp(argv[1], "vary") && i < number; i++)
		choose(i, 17);
	if (!strcmp(argv[1], "load"))
		load(argv + 2);
	if (!strcmp(argv[1], "generate"))
		generate(argv + 2);
	if (!strcmp(argv[1], "work")) {
		spin(number);
		nap(2 * number);
	}
	if (!strcmp(argv[1], "hang")) {
		pthread_create(&thread, NULL, hang, NULL);
		puts("hung");
		fflush(stdout);
		pthread_join(thread, NULL);
	}
	return 0;
}
