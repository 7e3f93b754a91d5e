/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TW_LIB_KERNEL_WRITE_H
#define TW_LIB_KERNEL_WRITE_H

#include "../script/context.h"

/* Any context. A fault raises an error. @size is 1, 2, 4 or 8, and the write is one store. */
void tw_set_kernel_number(struct tw_context *c, long address, long size, long value);

/* At most @limit bytes of @text, and then a NUL if that is within the limit. */
void tw_set_kernel_text(struct tw_context *c, long address, long limit, const char *text);

#endif
