// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel_lines.h"

#include <linux/module.h>

#include "module_symbol.h"
#include "kernel_address.h"

/* Preemption off. 0 unless that build of the span's module is loaded. */
static unsigned long tw_span_start(const struct tw_line_span *span)
{
	struct module *module;
	unsigned long anchor;

	if (!span->module)
		return tw_kernel_address(NULL, span->from_anchor);
	module = tw_module_find(span->module);
	if (!module || !tw_module_has_build_id(module, span->build_id))
		return 0;
	anchor = tw_module_symbol(module, span->anchor);
	return anchor ? anchor + span->from_anchor : 0;
}

struct tw_line tw_kernel_line(long address)
{
	struct tw_line line = {};

	rcu_read_lock_sched_notrace();
	for (const struct tw_line_span *span = tw_line_spans; span->table && !line.number; span++) {
		unsigned long start = tw_span_start(span);

		if (start)
			line = tw_line_find(span->table, address - start);
	}
	rcu_read_unlock_sched_notrace();
	return line;
}
