// SPDX-License-Identifier: GPL-2.0-or-later
/* A known workload for SystemTap's examples: files, a failure, a sleep, a child and a signal. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

__attribute__((noipa)) int step_read(const char *path, int size)
{
	char bytes[64];
	int file = open(path, O_RDONLY), got = read(file, bytes, size);

	close(file);
	return got;
}

__attribute__((noipa)) int step_child(int signal)
{
	int status, child = fork();

	if (!child) {
		pause();
		_exit(0);
	}
	nanosleep(&(struct timespec){ .tv_nsec = 200000000 }, NULL);
	kill(child, signal);
	waitpid(child, &status, 0);
	return status;
}

__attribute__((noipa)) int step_all(void)
{
	return step_read("/proc/sys/kernel/ostype", 40) + step_read("/no/such file", 7) +
	       step_child(SIGKILL);
}

int main(void)
{
	close(99);
	return step_all() != 14;
}
