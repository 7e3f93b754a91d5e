/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The returns of all kernel functions that can fail, in the threads that a script chooses. */
#ifndef TW_SOURCES_KERNEL_FOLLOWED_H
#define TW_SOURCES_KERNEL_FOLLOWED_H

#include "script/context.h"

/* Handler context. */
void tw_follow_thread(struct tw_context *c, long is_followed);

/* At a followed call's entry. */
long tw_followed_function(struct tw_context *c);
long tw_followed_stale_result(struct tw_context *c);

/* At its return, given those two: the negative error, or 0. */
long tw_followed_error(struct tw_context *c, long function, long stale_result);

#endif
