/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Entry to kernel functions, and return from them. */
#ifndef TW_SOURCES_KERNEL_FUNCTION_H
#define TW_SOURCES_KERNEL_FUNCTION_H

#include "lib/kernel_address.h"
#include "script/descriptor.h"

struct tw_function_site {
	struct tw_site site;
	struct tw_address address;
};

struct tw_return_site {
	struct tw_site site;
	struct tw_address address;
	long max_active; /* calls in progress at once; 0: the default */
};

extern const struct tw_source tw_function_source, tw_return_source;

#endif
