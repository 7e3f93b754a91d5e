// SPDX-License-Identifier: GPL-2.0-or-later
// Values that are easily looked for in the wrong place.
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

#include "apart.h"

volatile long sink;
volatile int one = 1;
volatile unsigned short demo_step_semaphore __attribute__((section(".probes"), used));

struct Small {
	char a;
	short b;
	signed char c;
};

struct Owner {
	long value;
	~Owner() { sink = value; }
};

struct Base {
	long value = 0;
};

struct Leaf : virtual Base {
	long own = 1;
};

struct Wider : Leaf {
	long more[3] = { 2, 3, 4 };
};

APART long sum(Small v)
{
	sink = v.a;
	return v.b + v.c; // LATER
}

APART Small make_small(int n)
{
	return { (char)n, (short)(2 * n), (signed char)(3 * n) };
}

APART Owner make_owner(long n)
{
	return { n };
}

APART void take(char a, short b, char c, short d, char e, char f, int g, int h, int i, int j)
{
	sink = a + b + c + d + e + f + g + h + i + j;
}

APART long show(Wider *wider, Leaf *leaf)
{
	return wider->value + leaf->value;
}

static __attribute__((noinline)) long drop(long kept, long dropped)
{
	return sink = kept;
}

APART void scribble()
{
	volatile char junk[64];

	for (int i = 0; i < 64; i++)
		junk[i] = 9;
}

int main()
{
	Wider wider;
	Leaf leaf;

	wider.value = 50;
	leaf.value = 60;
	scribble();
	sum(make_small(one));
	make_owner(8);
	take(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
	sink = show(&wider, &leaf);
	drop(one, one + 1);
	drop(one, one + 1);
	if (demo_step_semaphore)
		STAP_PROBE1(demo, step, 3);
	return 0;
}
