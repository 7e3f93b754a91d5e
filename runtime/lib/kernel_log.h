/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lines for the kernel's own logs. */
#ifndef TW_LIB_KERNEL_LOG_H
#define TW_LIB_KERNEL_LOG_H

/* Not from every context: printk takes locks that the probed code may hold. */
void tw_log_to_console(long level, const char *line);

/* Any context. */
void tw_log_to_ftrace(const char *line);

#endif
