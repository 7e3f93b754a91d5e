// SPDX-License-Identifier: GPL-2.0-or-later
/* sleepers N: N threads are all inside a read of a pipe at once, and then each gets a byte. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STACK_SIZE 1024

static int ends[2];
static atomic_long asleep, awake;

static int sleeper(void *unused)
{
	char byte;

	asleep++;
	syscall(SYS_read, ends[0], &byte, 1);
	awake++;
	return 0;
}

int main(int argc, char **argv)
{
	long count = atol(argv[1]);
	char *stacks = malloc(count * STACK_SIZE);

	if (!stacks || pipe(ends) || syscall(SYS_getpid) < 0)
		return 1;
	for (long i = 1; i <= count; i++) {
		if (clone(sleeper, stacks + i * STACK_SIZE,
			  CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
			  NULL) < 0) {
			perror("clone");
			return 1;
		}
	}
	while (asleep < count)
		usleep(10000);
	usleep(100000);
	if (write(ends[1], stacks, count) != count)
		return 1;
	while (awake < count)
		usleep(10000);
	return 0;
}
