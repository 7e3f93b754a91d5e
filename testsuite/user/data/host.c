// SPDX-License-Identifier: GPL-2.0-or-later
/* Does what its first argument says. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PROBED __attribute__((noipa))

volatile long sink;
static jmp_buf escape;

PROBED int doubled(int value)
{
	sink = getppid();
	return 2 * value;
}

PROBED void spin(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
		for (int i = 0; i < 1000000; i++)
			sink++;
}

PROBED void nap(void)
{
	usleep(200000);
	sink++;
}

PROBED void leak(void)
{
	sink = (long)malloc(1234);
}

PROBED void tidy(void)
{
	sink = (long)malloc(4321);
	free((void *)sink);
}

PROBED int descend(int depth, int jump)
{
	if (!depth && jump)
		longjmp(escape, 1);
	sink = depth ? descend(depth - 1, jump) : 0;
	return depth;
}

PROBED void show(int number, char *text)
{
	printf("%d %s\n", number, text);
}

int main(int argc, char **argv)
{
	char text[16] = "before";

	if (!strcmp(argv[1], "plugin")) {
		int (*run)(int (*)(int), int) = dlsym(dlopen(argv[2], RTLD_NOW), "plugin_run");

		return run(doubled, 21) != 43;
	} else if (!strcmp(argv[1], "profile")) {
		spin();
		nap();
	} else if (!strcmp(argv[1], "leak")) {
		leak();
		tidy();
		leak();
	} else if (!strcmp(argv[1], "descend")) {
		if (!setjmp(escape))
			descend(3, 1);
		descend(atoi(argv[2]), 0);
	} else if (!strcmp(argv[1], "write")) {
		show(doubled(4), text);
	} else if (!strcmp(argv[1], "repeat")) {
		for (int i = 1; i <= 4; i++)
			printf("%d\n", doubled(i));
	} else if (!strcmp(argv[1], "serve")) {
		puts("ready");
		fflush(stdout);
		for (;; usleep(50000))
			doubled(9);
	}
	return 0;
}
