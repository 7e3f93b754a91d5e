// SPDX-License-Identifier: GPL-2.0-or-later
/* Writing to the parameter `run` calls each function with known values. Tests find lines by their marks. */
#include <linux/module.h>

#include "fixture.h"

static struct record tail = { .tiny = 9, .text = "tail" };
struct record fixture_head = { -5,     65000,	    GLOOMY,
			       -2,     300,	    -5000000000,
			       { -1 }, { 11, -22 }, { { 1, 2, 3 }, { 4, -5, 6 } },
			       "a\"b", "head",	    &tail };
static int hidden = 100;
static long result;
module_param(result, long, 0444);

PROBED long fixture_opaque(long value)
{
	return value;
}

static PROBED long twin(long value)
{
	return value + hidden++;
}

static PROBED int take_record(struct record *record, struct list_head *link, short (*rows)[3])
{
	return -7;
}

static PROBED struct pair take_many(signed char a, struct pair pair, unsigned int c, long d,
				    struct pair late, short e, int f)
{
	return (struct pair){ a + c + d + e + f, pair.second + late.first };
}

static __always_inline long inlined(long amount)
{
	return fixture_opaque(amount) + 1;
}

static PROBED long compute(long left, long right)
{
	const int constant = -42;
	long sum = left + right;
	long larger = left > right ? left : right;
	unsigned long quotient = (unsigned long)-left / right;
	struct pair split = { left, 77 };
	volatile int stacked = 1234;
	long answer;

	answer = fixture_opaque(sum); /* derived */
	answer += inlined(left) + inlined(right);

	answer += fixture_opaque(stacked); /* after a blank line */
	return answer;
}

static PROBED long forget(long argument)
{
	long lost = fixture_opaque(argument + 1);
	long kept = fixture_opaque(lost * 2); /* still there */

	kept += fixture_opaque(5); /* forgotten */
	return kept;
}

static PROBED long search(int wanted)
{
	int slot = 0;

again:
	if (fixture_opaque(slot) == wanted)
		goto found;
	slot++;
	goto again;
found:
	return fixture_opaque(slot) + 1;
}

static noinline long cloned(const struct pair *pair, int factor, long extra)
{
	return fixture_opaque(pair->first * factor + extra) + 1;
}

static PROBED long leaf(long depth)
{
	return depth;
}

static PROBED long middle(long depth)
{
	return leaf(depth + 1) + 1;
}

static PROBED long top(long depth)
{
	return middle(depth + 1) + 1;
}

static PROBED long descend(long depth)
{
	long below = depth ? descend(depth - 1) : leaf(depth) - 1;

	OPTIMIZER_HIDE_VAR(below);
	return below + 1;
}

static PROBED long change(int amount, struct record *record)
{
	return amount + record->low + record->middle + record->grid[1][2];
}

static int run(const char *text, const struct kernel_param *parameter)
{
	take_record(&fixture_head, &fixture_head.link, fixture_head.grid);
	take_many(-1, (struct pair){ 2, 3 }, 4000000000, 5, (struct pair){ 6, 7 }, -8, 9);
	compute(30, 12);
	forget(20);
	search(2);
	cloned(&fixture_head.pair, 3, fixture_opaque(4));
	cloned(&tail.pair, 3, fixture_opaque(5));
	top(10);
	middle(20);
	leaf(30);
	descend(5);
	twin(1);
	fixture_second(2);
	result = change(1, &fixture_head);
	return 0;
}

static const struct kernel_param_ops operations = { .set = run };
module_param_cb(run, &operations, NULL, 0200);

static int __init fixture_start(void)
{
	return 0;
}

static void __exit fixture_stop(void)
{
}

module_init(fixture_start);
module_exit(fixture_stop);
MODULE_DESCRIPTION("Known values for Tapwright's tests");
MODULE_LICENSE("GPL");
