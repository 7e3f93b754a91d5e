/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One ftrace_ops for the entries and returns of many functions, the kernel's and modules' alike. Process context;
 * only code.c calls these, under its mutex.
 */
#ifndef TW_SOURCES_KERNEL_FTRACE_H
#define TW_SOURCES_KERNEL_FTRACE_H

#include "core/source.h"
#include "returns.h"

/* Under the session's mutex too. At most so many sites are added at any time. */
int tw_ftrace_prepare(size_t entries, size_t returns);

/* @returns is NULL for an entry. Returns false if another site has the function, under another of its names. */
bool tw_ftrace_add(const struct tw_site *site, const struct tw_return_hook *returns,
		   unsigned long address);

/*
 * Hooks what has been added since the last call. The sites that ftrace will not take go to
 * @fall_back. Returns 0, its error, or ftrace's.
 */
int tw_ftrace_commit(int (*fall_back)(const struct tw_site *site, unsigned long address));

/* The module's code has stopped running. Returns 0 or ftrace's error. */
int tw_ftrace_forget(const struct module *module);

void tw_ftrace_rearm(void);
void tw_ftrace_detach(void);

#endif
