/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One ftrace_ops for many functions' entries. Process context; only function.c calls these. */
#ifndef TW_SOURCES_KERNEL_FUNCTION_FTRACE_H
#define TW_SOURCES_KERNEL_FUNCTION_FTRACE_H

#include "core/source.h"

int tw_ftrace_prepare(size_t count);

/* Returns false if the site needs a kprobe. */
bool tw_ftrace_add(const struct tw_site *site, unsigned long address);

/* Returns how many of the added sites it hooked, or an error. The others go to @fall_back. */
long tw_ftrace_attach(int (*fall_back)(const struct tw_site *site, unsigned long address));

void tw_ftrace_rearm(void);
void tw_ftrace_detach(void);

#endif
