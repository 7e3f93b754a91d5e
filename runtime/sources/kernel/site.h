/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An instruction of the kernel or of a module, or a function's return, as generated C gives it. */
#ifndef TW_SOURCES_KERNEL_SITE_H
#define TW_SOURCES_KERNEL_SITE_H

#include "lib/kernel_address.h"
#include "script/descriptor.h"
#include "shared/result_kind.h"

struct tw_code_site {
	struct tw_site site;
	const char *module, *build_id, *anchor; /* NULL in the kernel itself */
	struct tw_address address; /* with no symbol, the offset is the address */
	long offset;
	/*
	 * NULL, or return addresses, the innermost first. Each is "ANCHOR DISTANCE ", where the anchor
	 * is one of the module's symbols, or in the kernel "-".
	 */
	const char *callers;
	const struct tw_function_result *results; /* by address, if it stands for every function */
	long result_count;
	int max_active; /* calls in progress at once; 0: no limit but KRETACTIVE */
	_Bool is_return;
	_Bool saves_arguments; /* at the symbol's first instruction, for tw_entry_argument() */
};

#endif
