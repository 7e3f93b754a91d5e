/* SPDX-License-Identifier: GPL-2.0-or-later */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM twtraced

#if !defined(TWTRACED_H) || defined(TRACE_HEADER_MULTI_READ)
#define TWTRACED_H

#include <linux/tracepoint.h>

TRACE_EVENT(twtraced_set, TP_PROTO(int value, const char *text), TP_ARGS(value, text),
	    TP_STRUCT__entry(__field(int, value)), TP_fast_assign(__entry->value = value;),
	    TP_printk("%d", __entry->value));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#include <trace/define_trace.h>
