// SPDX-License-Identifier: GPL-2.0-or-later
/* What a module does whose script has no counters. */
#include "meter.h"

bool tw_is_metered;

enum tw_meter_token __weak tw_meter_enter(enum tw_hook_kind kind)
{
	return TW_METER_INNER;
}

void __weak tw_meter_backdate(enum tw_hook_kind kind, enum tw_meter_token token)
{
}

void __weak tw_meter_leave(enum tw_hook_kind kind, enum tw_meter_token token)
{
}

void __weak tw_meter_note_uprobe(unsigned long address, enum tw_meter_token token)
{
}

void __weak tw_meter_leave_uprobe(enum tw_step_class class, enum tw_meter_token token)
{
}

long __weak tw_counters_take_codes(const char __user *codes)
{
	return 0;
}

long __weak tw_watches_prepare(unsigned long step)
{
	return 0;
}

void __weak tw_watches_release(void)
{
}
