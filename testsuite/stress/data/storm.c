// SPDX-License-Identifier: GPL-2.0-or-later
/* storm ROUNDS: four workers each fork that many children, which call step() and end in four ways. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKERS 4

enum ending { RETURNS, EXITS, IS_KILLED, EXECS, ENDINGS };

static char *program;

__attribute__((noinline)) long step(long ending)
{
	if (ending == EXITS)
		_exit(0);
	if (ending == IS_KILLED)
		raise(SIGKILL);
	if (ending == EXECS)
		execl(program, program, NULL);
	return ending;
}

static void *in_thread(void *ending)
{
	return (void *)step((long)ending);
}

static void work(long rounds)
{
	for (long round = 0; round < rounds; round++) {
		pthread_t thread;

		if (fork()) {
			wait(NULL);
			continue;
		}
		if (round / ENDINGS % 2)
			_exit((int)step(round % ENDINGS));
		pthread_create(&thread, NULL, in_thread, (void *)(round % ENDINGS));
		_exit(pthread_join(thread, NULL));
	}
}

int main(int argc, char **argv)
{
	program = argv[0];
	for (int worker = 0; argc > 1 && worker < WORKERS; worker++) {
		if (!fork()) {
			work(strtol(argv[1], NULL, 10));
			return 0;
		}
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
