/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process of -c or -x, and all that descend from it. Any context; ids are the first namespace's. */
#ifndef TW_USER_TARGET_H
#define TW_USER_TARGET_H

#include "script/context.h"

#define TW_PID_LIMIT (4L << 20)

/* A bit for each id; NULL if there is no target. */
extern unsigned long *tw_target_set;

tw_inline _Bool tw_target_has(unsigned long pid)
{
	return tw_target_set && pid < TW_PID_LIMIT &&
	       (((volatile unsigned long *)tw_target_set)[pid / 64] >> pid % 64 & 1);
}

/* The lowest member above @pid; or 0. */
long tw_target_next(long pid);

/* 0 if it has ended. */
long tw_target_parent(long pid);

#endif
