/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gathers what image.h offers. */
#ifndef TW_TARGET_EXTRACT_H
#define TW_TARGET_EXTRACT_H

#include "target/image.h"

struct extraction {
	struct kernel *kernel;
	struct strbuf symbols; /* struct kernel_symbol */
	struct strbuf names;
	struct strbuf btf;
	struct strbuf tracepoints;
	struct strbuf event_formats;
	const char *build_id;
	bool is_complete; /* nothing was out of reach, so it may be cached */
};

/* Returns NULL, or why no symbols were found. */
const char *extract_kernel(struct extraction *found);
void extraction_deinit(struct extraction *found);

#endif
