// SPDX-License-Identifier: GPL-2.0-or-later
/* nested DEPTH THREADS [together]: each thread nests its marks, and touches a fresh page at each level. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "marks.h"

#define PAGE 4096L
#define THREADS_MAX 64

static long depth;
static pthread_barrier_t all_started;

static void *nest(void *unused)
{
	char *memory = mmap(NULL, depth * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	syscall(MARK_NOTHING);
	for (long i = 0; i < depth; i++) {
		syscall(MARK_START);
		((volatile char *)memory)[i * PAGE] = 1;
	}
	for (long i = 0; i < depth; i++)
		syscall(MARK_STOP);
	pthread_barrier_wait(&all_started);
	return unused;
}

int main(int argc, char **argv)
{
	long count = strtol(argv[2], NULL, 10), together = argc > 3 ? count : 1;
	pthread_t threads[THREADS_MAX];

	depth = strtol(argv[1], NULL, 10);
	pthread_barrier_init(&all_started, NULL, together);
	for (long done = 0; done < count; done += together) {
		for (long i = 0; i < together; i++)
			pthread_create(&threads[i], NULL, nest, NULL);
		for (long i = 0; i < together; i++)
			pthread_join(threads[i], NULL);
		/* A joined thread may not have had its last context switch. */
		usleep(5000);
	}
	return 0;
}
