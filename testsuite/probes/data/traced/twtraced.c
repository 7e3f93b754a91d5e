// SPDX-License-Identifier: GPL-2.0-or-later
/* Fires its tracepoint when its parameter is written. */
#include <linux/module.h>

#ifndef __clang_analyzer__ /* the kernel's macros look for the header on the include path */
#define CREATE_TRACE_POINTS
#endif
#include "twtraced.h"

static int value;

static int set_value(const char *text, const struct kernel_param *parameter)
{
	int error = param_set_int(text, parameter);

	trace_twtraced_set(value, "set");
	return error;
}

module_param_call(value, set_value, param_get_int, &value, 0644);
MODULE_DESCRIPTION("A tracepoint for tests");
MODULE_LICENSE("GPL");
