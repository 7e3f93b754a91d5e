/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TW_LIB_KERNEL_WRITE_H
#define TW_LIB_KERNEL_WRITE_H

#include "script/context.h"

/* Any context. At most @limit bytes of @text, and then a NUL if that is within the limit. */
void tw_set_kernel_text(struct tw_context *c, long address, long limit, const char *text);

#endif
