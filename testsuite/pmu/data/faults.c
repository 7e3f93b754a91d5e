// SPDX-License-Identifier: GPL-2.0-or-later
/* faults N: touches N fresh pages between its marks, moving between two CPUs beside a noisy neighbour. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "marks.h"

#define PAGE 4096L
#define PAGES_PER_MOVE 100

static void touch(long pages, long mark)
{
	char *memory = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	cpu_set_t cpus;

	madvise(memory, pages * PAGE, MADV_NOHUGEPAGE);
	syscall(mark ? MARK_START : MARK_NOTHING);
	for (long i = 0; i < pages; i++) {
		if (i % PAGES_PER_MOVE == 0) {
			CPU_ZERO(&cpus);
			CPU_SET(i / PAGES_PER_MOVE % 2, &cpus);
			if (sched_setaffinity(0, sizeof(cpus), &cpus))
				exit(1);
			usleep(1000);
		}
		((volatile char *)memory)[i * PAGE] = 1;
	}
	syscall(mark ? MARK_STOP : MARK_NOTHING);
	munmap(memory, pages * PAGE);
}

int main(int argc, char **argv)
{
	pid_t neighbour = fork();

	if (!neighbour)
		for (;;)
			touch(2L * PAGES_PER_MOVE, 0);
	/* The first round takes the faults of the code and the stack. */
	touch(2L * PAGES_PER_MOVE, 0);
	touch(argc > 1 ? strtol(argv[1], NULL, 10) : 1, 1);
	kill(neighbour, SIGKILL);
	return wait(NULL) < 0;
}
