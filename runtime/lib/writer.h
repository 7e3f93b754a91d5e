/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text that a handler formats in the kernel, on its way to a string or to the output. */
#ifndef TW_LIB_WRITER_H
#define TW_LIB_WRITER_H

#include "script/context.h"
#include "shared/format.h"

struct tw_writer {
	struct tw_sink sink;
	struct tw_context *context;
};

/* @to is a string buffer, or NULL for the output. A context has one writer to the output at a time. */
void tw_writer_open(struct tw_writer *writer, struct tw_context *c, char *to);
void tw_writer_format(struct tw_writer *writer, const char *format, const union tw_value *args);
void tw_writer_close(struct tw_writer *writer);

/* Script conversions. Each argument is a number in braces, or { .string = text }. */
#define tw_writer_printf(writer, format, ...) \
	tw_writer_format(writer, format, (const union tw_value[]){ __VA_ARGS__ })

#endif
