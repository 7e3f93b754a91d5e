/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TW_LIB_RAISE_H
#define TW_LIB_RAISE_H

#include "script/context.h"

/* Any context. The current thread has the signal by the time it can be interrupted again. */
void tw_raise(struct tw_context *c, long signal);

void tw_panic(const char *message);

#endif
