/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Source lines of kernel addresses, from tables that stap puts in the module. */
#ifndef TW_LIB_KERNEL_LINES_H
#define TW_LIB_KERNEL_LINES_H

#include "script/context.h"
#include "shared/line_table.h"

/* The kernel's code, or a section of a module's. */
struct tw_line_span {
	const void *table; /* NULL ends the list */
	long from_anchor; /* to its start */
	const char *module, *build_id, *anchor; /* NULL in the kernel itself */
};

extern const struct tw_line_span tw_line_spans[];

/* Any context. Its number is 0 if it is not known. */
struct tw_line tw_kernel_line(long address);

#endif
