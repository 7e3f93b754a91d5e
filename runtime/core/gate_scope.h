/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --cpu and --cgroup: the events that the gate lets through. */
#ifndef TW_CORE_GATE_SCOPE_H
#define TW_CORE_GATE_SCOPE_H

#include "shared/abi.h"

struct task_struct;

/* Process context, under the session's mutex, before the gate opens. */
int tw_gate_scope_set(const struct tw_scope *scope);

/* Process context, when no handler can run. */
void tw_gate_scope_release(void);

/* Any context, with interrupts off and RCU watching. */
_Bool tw_gate_scope_includes_current(void);

/* Under RCU. Only --cgroup says anything about a task that is not running. */
_Bool tw_gate_scope_includes_task(struct task_struct *task);

/* Its address, or NULL. */
const void *tw_gate_scope_cgroup(void);

/* In a begin probe: the script will ask about each event's owner. */
void tw_gate_scope_hand_over_cgroup(void);

#endif
