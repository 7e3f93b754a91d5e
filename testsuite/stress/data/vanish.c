// SPDX-License-Identifier: GPL-2.0-or-later
/* vanish CHILDREN CALLS: each child calls getppid, unmaps all its memory and dies. Prints how many did. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
#define USER_SPACE ((1UL << 47) - 4096)
#else
#define USER_SPACE (1UL << 48)
#endif

int main(int argc, char **argv)
{
	int died = 0, status;

	for (long left = argc > 2 ? atol(argv[1]) : 0; left > 0; left--) {
		if (!fork()) {
			for (long calls = atol(argv[2]); calls > 0; calls--)
				getppid();
			_exit(munmap(NULL, USER_SPACE));
		}
		died += wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
	}
	printf("%d\n", died);
	return 0;
}
