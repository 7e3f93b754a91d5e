/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Any instruction of the kernel or of a module, and the returns of modules' functions and callees. */
#ifndef TW_SOURCES_KERNEL_KPROBE_H
#define TW_SOURCES_KERNEL_KPROBE_H

#include "lib/kernel_address.h"
#include "lib/module_symbol.h"
#include "script/descriptor.h"

struct tw_kprobe_site {
	struct tw_site site;
	const char *module, *build_id, *anchor; /* NULL in the kernel itself */
	struct tw_address address; /* with no symbol, the offset is the address */
	long offset;
	long is_return;
	long max_active;
	long saves_arguments; /* at the symbol's first instruction, for tw_entry_argument() */
	/*
	 * NULL, or return addresses, the innermost first. Each is "ANCHOR DISTANCE ", where the anchor
	 * is one of the module's symbols, or in the kernel "-".
	 */
	const char *callers;
};

extern const struct tw_source tw_kprobe_source;

/* In a handler: an argument register of the call that began with this stack pointer. */
long tw_entry_argument(struct tw_context *c, long stack_pointer, long position);

#endif
