// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions of known lengths, which run when the parameter "run" is written. */
#include <linux/module.h>

#include "spin.h"

#define CREATE_TRACE_POINTS
#include "twknown.h"

void twknown_short(void);
void twknown_outer(void);
void twknown_marked(void);

noinline void twknown_short(void)
{
	SPIN(50);
}

noinline void twknown_outer(void)
{
	for (int i = 0; i < 10; i++)
		twknown_short();
	SPIN(1000);
}

noinline void twknown_marked(void)
{
	trace_twknown_mark(1);
	SPIN(50);
	trace_twknown_mark(0);
}

static int run(const char *text, const struct kernel_param *parameter)
{
	for (int i = 0; i < 20; i++) {
		twknown_outer();
		twknown_marked();
	}
	return 0;
}

module_param_call(run, run, NULL, NULL, 0200);
MODULE_DESCRIPTION("Functions of known lengths");
MODULE_LICENSE("GPL");
