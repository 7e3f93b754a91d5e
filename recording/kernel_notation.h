/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's ways to print addresses, identifiers and runs of bytes. */
#ifndef TW_RECORDING_KERNEL_NOTATION_H
#define TW_RECORDING_KERNEL_NOTATION_H

#include "common/strbuf.h"

/* @notation is what follows %p, or one of event_expression.h's. Missing bytes count as zeros. */
void kernel_notation_write(struct strbuf *out, const char *notation, const void *bytes,
			   size_t size);

#endif
