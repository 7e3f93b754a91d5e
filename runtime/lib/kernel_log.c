// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel_log.h"

#include <linux/kernel.h>
#include <linux/printk.h>
#include <linux/string.h>

#include "compat/kernel.h"

void tw_log_to_console(long level, const char *line)
{
	printk(KERN_SOH "%c%s\n", (int)('0' + level), line);
}

void tw_log_to_ftrace(const char *line)
{
	tw_trace_puts(line);
}
