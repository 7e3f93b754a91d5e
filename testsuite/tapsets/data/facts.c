// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes on a known identity, prints what /proc and libc say of it, and calls fchmod() for the script. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t raised;

static void note(int number)
{
	raised = number;
}

static void copy(const char *key, const char *path)
{
	char text[1024] = "";
	FILE *file = fopen(path, "r");

	if (!file || !fgets(text, sizeof(text), file))
		exit(1);
	fclose(file);
	printf("%s %s", key, text);
}

int main(void)
{
	struct rlimit files = { 321, 321 };
	struct stat file, pipe_end;
	sigset_t blocked;
	int ends[2];

	while (clock() < CLOCKS_PER_SEC / 10)
		for (volatile int i = 0; i < 100000; i++)
			;
	/* Each limit gets a value of its own. */
	printf("limits");
	for (int i = 0; i < RLIMIT_NLIMITS; i++) {
		struct rlimit limit = { (1UL << 40) + i, RLIM_INFINITY };

		if (setrlimit(i, i == RLIMIT_NOFILE ? &files : &limit) || getrlimit(i, &limit))
			return 1;
		printf(" %lu", limit.rlim_cur);
	}
	printf("\n");
	for (int fd = 3; fd < 1024; fd++)
		close(fd);
	mkdir("/dev/shm/outer", 0777);
	if (chdir("/dev/shm/outer") || open("inner", O_CREAT | O_RDWR, 0666) != 3 || pipe(ends) ||
	    nice(7) != 7 || setpgid(0, 0) || setregid(31, 32) || setreuid(21, 22))
		return 1;
	signal(SIGUSR1, note);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR2);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	fstat(3, &file);
	fstat(4, &pipe_end);
	printf("ids %d %d %d %d\ndevice %u %u\npipe pipe:[%lu]\nseconds %ld\n", getpid(), getppid(),
	       getpgrp(), getsid(0), major(file.st_dev), minor(file.st_dev), pipe_end.st_ino,
	       time(NULL));
	copy("stat", "/proc/self/stat");
	copy("load", "/proc/loadavg");
	copy("uptime", "/proc/uptime");
	copy("statm", "/proc/self/statm");
	fchmod(3, 0600);
	printf("raised %d\n", raised);
	return 0;
}
