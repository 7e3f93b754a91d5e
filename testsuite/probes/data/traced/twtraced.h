/* SPDX-License-Identifier: GPL-2.0-or-later */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM twtraced

#if !defined(TWTRACED_H) || defined(TRACE_HEADER_MULTI_READ)
#define TWTRACED_H

#include <linux/tracepoint.h>

#ifndef TWTRACED_NAMES
#define TWTRACED_NAMES
enum { TWTRACED_THREE = 3 };
#endif

TRACE_DEFINE_ENUM(TWTRACED_THREE);

// clang-format off
TRACE_EVENT(twtraced_set, TP_PROTO(int value, const char *text), TP_ARGS(value, text),
	TP_STRUCT__entry(
		__field(int, value)
		__field(u8, bits)
		__field(const char *, word)
		__dynamic_array(u16, counts, value)),
	TP_fast_assign(
		__entry->value = __entry->bits = value;
		__entry->word = text;
		for (int i = 0; i < value; i++)
			((u16 *)__get_dynamic_array(counts))[i] = i * value;),
	TP_printk("%s %s %s %s", __print_symbolic(__entry->value, { TWTRACED_THREE, "three" }), __entry->word,
		__print_flags(__entry->bits, "|", { 1, "ONE" }, { 2, "TWO" }, { 4, "FOUR" }),
		__print_array(__get_dynamic_array(counts), __entry->value, sizeof(u16))));
// clang-format on

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#include <trace/define_trace.h>
