/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What user/stack.c does for a uprobe, in the probed thread. There are stand-ins where it is not linked. */
#ifndef TW_USER_IN_UPROBE_H
#define TW_USER_IN_UPROBE_H

#include "core/gate.h"

/* As tw_gate_fire_event(), with the thread's memory map locked. */
bool tw_user_fire(const struct tw_probe *probes, const struct tw_event *event);
void tw_user_fire_plainly(const struct tw_probe *probes, struct pt_regs *regs,
			  const unsigned long *args);

/* Whether the frames from @first on are @bias + @callers. */
bool tw_user_called_through(const long *callers, long count, unsigned long bias, long first);

#endif
