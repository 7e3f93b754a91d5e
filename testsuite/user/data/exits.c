// SPDX-License-Identifier: GPL-2.0-or-later
/* Each way out of a function. Every by_ function that returns gives one more than it was given. */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "apart.h"

volatile long sink;
static jmp_buf escape;
static ucontext_t outside, fibers[2];
static int running;

APART long helper(long x)
{
	return x + 1;
}

APART long leave(long x)
{
	if (x & 1)
		longjmp(escape, 1);
	return x + 1;
}

APART __attribute__((cold)) void rare(void)
{
	sink = 9;
}

long by_entering_again(long x);
long (*volatile to_helper)(long) = helper, (*volatile to_leave)(long) = leave;
long (*volatile to_self)(long) = by_entering_again;
volatile int turns;

APART long by_return(long x)
{
	if (x & 1)
		return x + 1;
	sink = helper(x);
	return x + 1;
}

APART long by_tail_call(long x)
{
	if (x & 1)
		return x + 1;
	return helper(x);
}

APART long by_pointer(long x)
{
	if (x & 1)
		return x + 1;
	return to_helper(x);
}

APART long by_library(long x)
{
	return labs(-x - 1);
}

long by_pong(long x);

APART long by_ping(long x)
{
	return turns-- ? by_pong(x) : x + 1;
}

APART long by_pong(long x)
{
	return by_ping(x);
}

APART long by_entering_again(long x)
{
	return turns-- ? to_self(x) : x + 1;
}

APART long by_cold_part(long x)
{
	switch (x) {
	case 0:
		sink = helper(4);
		break;
	case 1:
		sink = helper(sink);
		break;
	case 2:
		rare();
		sink = 3;
		return 3;
	case 3:
		sink += 5;
		break;
	case 4:
		sink *= 3;
		break;
	case 5:
		sink ^= 7;
		break;
	}
	return x + 1;
}

APART long by_table(long x)
{
	switch (x) {
	case 0:
		sink = 4;
		return 1;
	case 1:
		sink += 2;
		return 2;
	case 2:
		sink *= 7;
		return 3;
	case 3:
		sink ^= 5;
		return 4;
	case 4:
		sink |= 3;
		return 5;
	}
	return x + 1;
}

APART long by_long_jump(long x)
{
	return to_leave(x);
}

APART long by_fork(long x)
{
	running = fork();
	return x + 1;
}

APART long by_switching(long x)
{
	swapcontext(&fibers[running], &outside);
	return x + 1;
}

APART long by_depth(long x)
{
	sink = x ? by_depth(x - 1) : 0;
	return x + 1;
}

static void run_fiber(void)
{
	by_switching(10 + running);
}

static void *finish_fibers(void *unused)
{
	for (running = 0; running < 2; running++)
		swapcontext(&outside, &fibers[running]);
	return NULL;
}

/* The calls end in the order that they began, and in another thread. */
static void switch_stacks(void)
{
	static char stacks[2][1 << 16];
	pthread_t thread;

	for (running = 0; running < 2; running++) {
		getcontext(&fibers[running]);
		fibers[running].uc_stack =
			(stack_t){ .ss_sp = stacks[running], .ss_size = sizeof(*stacks) };
		fibers[running].uc_link = &outside;
		makecontext(&fibers[running], run_fiber, 0);
		swapcontext(&outside, &fibers[running]);
	}
	pthread_create(&thread, NULL, finish_fibers, NULL);
	pthread_join(thread, NULL);
}

int main(void)
{
	static volatile long x;

	for (x = 0; x < 6; x++) {
		sink = by_return(x) + by_tail_call(x) + by_pointer(x) + by_library(x);
		sink = by_cold_part(x) + by_table(x) + helper(x);
		/* The jump goes on to the very address that the call returns to. */
		if (!setjmp(escape))
			by_long_jump(x);
	}
	turns = 3;
	by_ping(7);
	turns = 3;
	by_entering_again(7);
	by_depth(99);
	switch_stacks();
	by_fork(7);
	if (running)
		wait(NULL);
	return 0;
}
