// SPDX-License-Identifier: GPL-2.0-or-later
/* A process whose ids, limits, files and memory are known, for library.txt to ask about. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sdt.h>
#include <sys/syscall.h>
#include <uchar.h>
#include <unistd.h>

#define MEMORY ((char *)0x10000000)
#define PUT(offset, text) memcpy(MEMORY + (offset), text, sizeof(text))

long watched;

__attribute__((noipa)) long inner(int small, long large, const char *text, unsigned int wide)
{
	STAP_PROBE3(subject, step, small, large, text);
	return small + large + *text + wide;
}

__attribute__((noipa)) long outer(void)
{
	return inner(-5, 0x123456789, MEMORY, 0xfffffff0) + 1;
}

static void fill_memory(void)
{
	(void)mmap(MEMORY, 4096, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS,
		   -1, 0);
	PUT(0, "hello");
	PUT(0x20, "a\"b\\c\n\t\x01\x7f\xc3\xa9\0after");
	PUT(0x40, "\xf0\xf1\xf2\xf3\xf4\xf5\xf6\xf7");
	PUT(0x60, u"h\u00e9\u20ac\U0001f600\"");
	PUT(0x80, U"h\u00e9\u20ac\U0001f600\"");
	PUT(0xa0, ((int[]){ getpid(), getppid(), getpgrp(), getsid(0) }));
	memset(MEMORY + 0x100, 'x', 700);
	memcpy(MEMORY + 4093, "end", 3);
}

static void connect_to_self(void)
{
	struct sockaddr_in server = { AF_INET, htons(4321), { htonl(0x7f000002) } };
	struct sockaddr_in client = { AF_INET, htons(5432), { htonl(0x7f000003) } };

	dup2(socket(AF_INET, SOCK_DGRAM, 0), 21);
	(void)bind(21, (void *)&client, sizeof(client));
	(void)connect(21, (void *)&server, sizeof(server));
}

int main(void)
{
	sigset_t blocked;

	fill_memory();
	close_range(3, ~0U, 0);
	dup2(open("/proc/sys/kernel/ostype", O_RDONLY), 20);
	connect_to_self();
	chdir("/proc/sys");
	nice(7);
	for (int limit = 0; limit < RLIM_NLIMITS; limit++)
		setrlimit(limit, &(struct rlimit){ limit == RLIMIT_NOFILE ? 99 : 900000000 + limit,
						   limit == RLIMIT_NOFILE ? 100 : RLIM_INFINITY });
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	sigaddset(&blocked, 40);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	setresgid(21, 22, 23);
	setresuid(11, 12, 13);
	outer();
	syscall(SYS_sched_yield);
	return 0;
}
