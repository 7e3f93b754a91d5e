// SPDX-License-Identifier: GPL-2.0-or-later
/* Built in many ways; the values that probes must see follow from main. */
#include <sys/sdt.h>

#ifdef __clang__
#define PROBED __attribute__((noinline))
#else
#define PROBED __attribute__((noipa))
#endif

struct order {
	int id;
	short quantity[2];
	const char *item;
};

long total = 100;
__thread int per_thread = 77;
volatile int sink;

PROBED long price(struct order *order, int discount, long base)
{
	volatile long each = base - discount;

	sink = order->id;
	if (each < 0) /* LINE: no instruction of it can move above the store */
		goto out;
	total += each * order->quantity[1];
out:
	STAP_PROBE4(shop, priced, discount, total, order->quantity[0], per_thread);
	return total;
}

PROBED long checkout(struct order *order)
{
	long sum = price(order, sink - 7, 5000000000L + sink);

	sink = 1;
	return sum;
}

char name[] = "Kettle";
struct order kettle = { 12, { -2, 3 }, name };

int main(void)
{
	long sum;

	/* A probe cannot read a page that has not been touched. */
	name[sink] = 'k';
	kettle.id += sink;
	sum = checkout(&kettle);
	return sum != 15000000121L;
}
