// SPDX-License-Identifier: GPL-2.0-or-later
/* loop [rival] N...: on arm64, runs a loop of two instructions N times between its marks, for each N. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "marks.h"

static __attribute__((noinline)) void spin(long rounds)
{
#ifdef __aarch64__
	/* Were the loop first, a probe on the function would fire in every round. */
	__asm__ volatile("nop\n1: subs %0, %0, #1\n\tb.ne 1b" : "+r"(rounds) : : "cc");
#else
	exit(rounds != 0);
#endif
}

int main(int argc, char **argv)
{
	int has_rival = argc > 1 && strcmp(argv[1], "rival") == 0;
	pid_t rival = has_rival ? fork() : -1;

	if (!rival)
		for (;;)
			spin(1000);
	spin(1);
	for (int i = 1 + has_rival; i < argc; i++) {
		long rounds = strtol(argv[i], NULL, 10);

		syscall(MARK_START);
		spin(rounds);
		syscall(MARK_STOP);
	}
	return has_rival && (kill(rival, SIGKILL) || wait(NULL) < 0);
}
