/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hardware watchpoints. They are set on every CPU, so they see a process's threads from their start. */
#ifndef TW_SOURCES_WATCHPOINT_H
#define TW_SOURCES_WATCHPOINT_H

#include "script/descriptor.h"

struct tw_watchpoint_site {
	struct tw_site site;
	long address; /* or, for a symbol, its distance from TW_ANCHOR_SYMBOL */
	_Bool is_symbol;
	_Bool watches_reads;
	_Bool in_target; /* it is an address of that process, and other tasks are passed over */
	long length;
};

extern const struct tw_source tw_watchpoint_source;

#endif
