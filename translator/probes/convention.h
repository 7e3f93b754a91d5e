/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arguments and results, where the architecture's calling convention puts them. */
#ifndef TW_PROBES_CONVENTION_H
#define TW_PROBES_CONVENTION_H

#include "probes/provider.h"

/* For a site whose data is a struct called_function, at the function's first instruction. */
extern const struct site_ops function_entry_ops;

/* The same, at its return: $return, and the parameters as they were at entry. */
extern const struct site_ops function_return_ops;

struct called_function {
	const char *name;
	struct kernel_module *module; /* NULL: the kernel */
};

#endif
