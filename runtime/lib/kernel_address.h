/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A place in the kernel's code. */
#ifndef TW_LIB_KERNEL_ADDRESS_H
#define TW_LIB_KERNEL_ADDRESS_H

#include "script/context.h"
#include "shared/anchor.h"

struct tw_address {
	const char *symbol;
	long from_anchor; /* to the symbol */
};

/* Process context. Returns 0 or tw_refuse()'s error, if the running kernel disagrees. */
int tw_address_resolve(const struct tw_address *place, unsigned long *address);

struct module;

/* Process context. So far from a symbol of @module, which is held; or with NULL, from the kernel's anchor. 0 if the symbol is gone. */
unsigned long tw_anchored_address(struct module *module, const char *anchor, long distance);

/* Any context. Where the kernel has put what was linked so far from the anchor. */
long tw_kernel_address(struct tw_context *c, long from_anchor);

#endif
