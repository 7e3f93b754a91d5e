/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The argument registers of kernel calls in progress, for values that are known only at entry. */
#ifndef TW_SOURCES_KERNEL_ENTRY_ARGUMENTS_H
#define TW_SOURCES_KERNEL_ENTRY_ARGUMENTS_H

#include "script/context.h"

/* Process context, under the session's mutex, before anything is saved. Returns 0 or -ENOMEM. */
int tw_entry_arguments_prepare(void);

/* Any context, at a function's first instruction. */
void tw_entry_arguments_save(struct pt_regs *regs);

/* In a handler: an argument register of the call that began with this stack pointer. */
long tw_entry_argument(struct tw_context *c, long stack_pointer, long position);

#endif
