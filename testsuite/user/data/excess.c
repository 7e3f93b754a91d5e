// SPDX-License-Identifier: GPL-2.0-or-later
/* Passes the limit that its argument names. */
#define _GNU_SOURCE
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define THREADS 100
#define FILES 8400
#define AREAS 20000
#ifdef __aarch64__
#define CALL "bl"
#else
#define CALL "call"
#endif

static pthread_barrier_t all_down;
volatile int sink;

__attribute__((noipa)) void marked(void)
{
}

__attribute__((noipa)) int descend(int depth)
{
	sink = depth ? descend(depth - 1) : pthread_barrier_wait(&all_down);
	return depth;
}

static void *dive(void *unused)
{
	descend(49);
	return NULL;
}

static void make_calls(void)
{
	pthread_t threads[THREADS];

	pthread_barrier_init(&all_down, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, dive, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void map_files(void)
{
	for (int i = 0; i < FILES; i++) {
		int fd = memfd_create("code", 0);

		sink = msync(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0), 1, MS_ASYNC);
		close(fd);
	}
	marked();
}

/* Neighbours differ in their protection, so the kernel cannot merge them. */
static void map_areas(void)
{
	for (int i = 0; i < AREAS; i++)
		sink = mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			    0) != MAP_FAILED;
	getppid();
}

int main(int argc, char **argv)
{
	marked();
	if (!strcmp(argv[1], "calls"))
		make_calls();
	else if (!strcmp(argv[1], "files"))
		map_files();
	else if (!strcmp(argv[1], "areas"))
		map_areas();
	else
		asm volatile(".rept 135000; " CALL " marked; .endr");
	return 0;
}
