/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Taking the probes' own work out of a stopwatch's counts. With a watch, each hook's callback is wrapped
 * in these calls, which count all of ours as it happens. What the kernel does around a callback depends
 * on the kind of hook, and is measured before the start. Any context.
 */
#ifndef TW_CORE_METER_H
#define TW_CORE_METER_H

#include <linux/string.h>
#include <linux/types.h>

#include "shared/stepping.h"

enum tw_hook_kind {
	TW_HOOK_FREE,
	TW_HOOK_TRACEPOINT,
	TW_HOOK_SYSCALL_ENTRY,
	TW_HOOK_SYSCALL_EXIT,
	TW_HOOK_FTRACE,
	TW_HOOK_RETURN,
	TW_HOOK_ENTRY_KPROBE,
	TW_HOOK_SHARED_KPROBE, /* at an entry that has several */
	TW_HOOK_NEXT_KPROBE, /* from one of those to another */
	TW_HOOK_TRAP_KPROBE,
	TW_HOOK_JUMP_KPROBE,
	TW_HOOK_FIRST_STEP, /* what the first stepped uprobe in a process adds */
	TW_HOOK_UPROBE, /* plus the enum tw_step_class of its instruction */
	TW_HOOK_KINDS = TW_HOOK_UPROBE + TW_STEP_CLASSES
};

static inline enum tw_hook_kind tw_tracepoint_hook_kind(const char *name)
{
	return !strcmp(name, "sys_enter") ? TW_HOOK_SYSCALL_ENTRY :
	       !strcmp(name, "sys_exit")  ? TW_HOOK_SYSCALL_EXIT :
					    TW_HOOK_TRACEPOINT;
}

enum tw_meter_token { TW_METER_IDLE, TW_METER_OUTERMOST, TW_METER_INNER };

/* Set before any hook is attached. */
extern bool tw_is_metered;

/* sources/pmu/meter.c has these. The second is for a hook whose kind takes work to find. */
enum tw_meter_token tw_meter_enter(enum tw_hook_kind kind);
void tw_meter_backdate(enum tw_hook_kind kind, enum tw_meter_token token);
void tw_meter_leave(enum tw_hook_kind kind, enum tw_meter_token token);

/* In a uprobe, which may sleep. The kernel's work there depends on the process's memory map. */
void tw_meter_note_uprobe(unsigned long address, enum tw_meter_token token);
void tw_meter_leave_uprobe(enum tw_step_class class, enum tw_meter_token token);

#define TW_METERED(kind, call)                                    \
	do {                                                      \
		enum tw_meter_token token = tw_meter_enter(kind); \
                                                                  \
		call;                                             \
		tw_meter_leave(kind, token);                      \
	} while (0)

/* The requests of shared/counter_code.h, under the session's mutex; and the end of what they set up. */
long tw_counters_take_codes(const char __user *codes);
long tw_watches_prepare(unsigned long step);
void tw_watches_release(void);

#endif
