// SPDX-License-Identifier: GPL-2.0-or-later
/* Reaches leaf() by several paths, and then uses each library that it is given. */
#include <dlfcn.h>
#include <unistd.h>

#define PROBED __attribute__((noipa))

volatile int sink;

PROBED int leaf(int path)
{
	return path + sink;
}

PROBED void middle(int path)
{
	sink = leaf(path) - path;
}

static inline void folded(int path)
{
	sink = leaf(path) - path;
}

PROBED void outer(int forgotten)
{
	middle(forgotten + 1);
	sink = 0; /* Only the entry's registers have the parameter here. */
	folded(2);
}

PROBED void tally(int *counter)
{
	__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

PROBED void failed(void)
{
}

int main(int argc, char **argv)
{
	middle(3);
	outer(40);
	leaf(4);
	close(-1);
	failed();
	for (int i = 1; i < argc; i++)
		((void (*)(int))dlsym(dlopen(argv[i], RTLD_NOW), "count"))(i);
	return 0;
}
