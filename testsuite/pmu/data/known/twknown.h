/* SPDX-License-Identifier: GPL-2.0-or-later */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM twknown

#if !defined(TW_TESTSUITE_PMU_DATA_KNOWN_TWKNOWN_H) || defined(TRACE_HEADER_MULTI_READ)
#define TW_TESTSUITE_PMU_DATA_KNOWN_TWKNOWN_H

#include <linux/tracepoint.h>

TRACE_EVENT(twknown_mark, TP_PROTO(int begins), TP_ARGS(begins),
	    TP_STRUCT__entry(__field(int, begins)), TP_fast_assign(__entry->begins = begins;),
	    TP_printk("%d", __entry->begins));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#include <trace/define_trace.h>
