/* SPDX-License-Identifier: GPL-2.0-or-later */
/* x86's SSE registers, as the current task's user code left them. */
#ifndef TW_LIB_FLOAT_REGISTER_H
#define TW_LIB_FLOAT_REGISTER_H

#include "script/context.h"

/* In a handler. The low 64 bits of xmm@number. */
long tw_float_register(struct tw_context *c, long number);

#endif
