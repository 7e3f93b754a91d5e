// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * family NUMBER: has a child at once, and a grandchild that loses its parent once it is told to go on by a
 * line of input. Each of the three then calls work(NUMBER).
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "apart.h"

APART void work(int number)
{
	close(number);
}

int main(int argc, char **argv)
{
	int alive[2], go[2];
	pid_t parent;
	char byte;

	if (pipe(alive) || pipe(go))
		return 1;
	if (!fork()) {
		close(go[1]);
		if (read(go[0], &byte, 1))
			return 1;
		work(atoi(argv[1]));
		parent = getpid();
		if (fork())
			return 0;
		while (getppid() == parent)
			usleep(1000);
		work(atoi(argv[1]));
		return 0;
	}
	puts("ready");
	fflush(stdout);
	getchar();
	close(go[1]);
	close(alive[1]);
	work(atoi(argv[1]));
	return read(alive[0], &byte, 1);
}
