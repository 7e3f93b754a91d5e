// SPDX-License-Identifier: GPL-2.0-or-later
// Calls that exceptions and a cancellation end, and calls that come through thunks.
#include <cstdlib>
#include <dlfcn.h>
#include <initializer_list>
#include <pthread.h>
#include <unistd.h>

#include "apart.h"

volatile long sink;
static volatile int destroyed;

extern "C" {
APART long thrower(long x)
{
	if (x & 1)
		throw 1;
	return x + 1;
}

long (*volatile to_thrower)(long) = thrower;

APART long by_throw(long x)
{
	sink = thrower(x);
	return x + 1;
}

APART long by_tail_throw(long x)
{
	return to_thrower(x);
}

APART long by_cancel(long x)
{
	pthread_cancel(pthread_self());
	pthread_testcancel();
	return x + 1;
}

APART long by_lookup(long x)
{
	return x + !!dlsym(RTLD_NEXT, "puts");
}
}

struct Guard {
	~Guard() { destroyed = destroyed + 1; }
};

struct First {
	virtual long first() { return 1; }
	virtual ~First() {}
};

struct Second {
	virtual long by_thunk(long x) = 0;
};

struct Both : First, Second {
	long step = 1;
	long by_thunk(long x) override;
	APART ~Both() { sink = 2; }
};

long Both::by_thunk(long x)
{
	return x + step;
}

static void *be_cancelled(void *)
{
	Guard guard;

	sink = by_cancel(1);
	return nullptr;
}

int main()
{
	First *volatile first = new Both;
	Second *volatile second = static_cast<Both *>(first);
	int caught = 0;
	pthread_t thread;

	for (long x = 0; x < 6; x++) {
		for (auto function : { by_throw, by_tail_throw }) {
			try {
				function(x);
			} catch (int) {
				caught++;
			}
		}
		sink = second->by_thunk(x);
	}
	delete first;
	pthread_create(&thread, nullptr, be_cancelled, nullptr);
	pthread_join(thread, nullptr);
	return caught != 6 || destroyed != 1 || by_lookup(1) != 2;
}
