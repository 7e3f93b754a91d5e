// SPDX-License-Identifier: GPL-2.0-or-later
/* Reaches marked() through qsort and then a signal handler. With an argument, it waits there. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int waits;
volatile int sink;

__attribute__((noipa)) void marked(void)
{
	if (waits)
		write(1, "ready\n", 6);
	syscall(waits ? SYS_ppoll : SYS_getppid, 0L, 0L, 0L, 0L); // NOLINT(bugprone-signal-handler)
	sink++;
}

static void on_signal(int number)
{
	marked();
	sink += number;
}

static int compare(const void *a, const void *b)
{
	/* This makes the compiler realign the stack. */
	volatile char aligned[sink + 64], more[64] __attribute__((aligned(64)));

	aligned[0] = more[0] = 0;
	if (!sink)
		raise(SIGUSR1);
	return *(const int *)a - *(const int *)b + aligned[0] + more[0];
}

int main(int argc, char **argv)
{
	int numbers[] = { 5, 3, 8, 1, 9, 2, 7, 4 };

	waits = argc > 1;
	signal(SIGUSR1, on_signal);
	qsort(numbers, 8, sizeof(int), compare);
	return numbers[0] != 1;
}
