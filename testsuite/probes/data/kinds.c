// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

static volatile int steps;

static __attribute__((noinline)) int step(void)
{
	if (steps)
		goto done;
	steps++;
done:
	return steps + 41;
}

int main(void)
{
	getppid();
	return step() != 42;
}
