/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arguments and results, where the architecture's calling convention puts them. */
#ifndef TW_LOWER_CONVENTION_H
#define TW_LOWER_CONVENTION_H

#include "lower/provider.h"

/* For a site whose data is a struct called_function, at the function's first instruction. */
extern const struct site_ops function_entry_ops;

/* The same, at its return: $return, and the parameters as they were at entry. */
extern const struct site_ops function_return_ops;

struct called_function {
	const char *name;
	struct kernel_module *module; /* NULL: the kernel */
};

/* A parameter, at the first instruction. False if a type before it has rules of its own. */
bool convention_locate(struct probe_context *context, struct ctype *prototype, const char *name,
		       const struct token *at, struct place *place);

/* The result, at the return. Records an error if it fails. */
bool convention_locate_result(struct probe_context *context, struct ctype *type,
			      const struct token *at, struct place *place);

#endif
