/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The line tables behind symfileline() and its kin. */
#ifndef TW_PROBES_KERNEL_LINES_H
#define TW_PROBES_KERNEL_LINES_H

#include "lower/provider.h"

/* As struct tw_line_span in runtime/lib/kernel_lines.h. */
struct line_span {
	const void *table;
	size_t size;
	int64_t from_anchor;
	const char *module, *build_id, *anchor;
};

struct line_spans VEC_OF(struct line_span);

/* Those of the kernel, and of the modules that the script names. Warns of what has no DWARF. */
struct line_spans kernel_line_spans(struct probe_context *context);

#endif
