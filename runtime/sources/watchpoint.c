// SPDX-License-Identifier: GPL-2.0-or-later
#include "watchpoint.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "core/source.h"
#include "sources/pmu/counter.h"

static struct perf_event *__percpu **tw_watchpoints;
static size_t tw_watchpoint_count;

/* The debug exception, which is like an NMI. Watchpoints are off while it runs. */
static void tw_watchpoint_hit(struct perf_event *event, struct perf_sample_data *sample,
			      struct pt_regs *regs)
{
	tw_fire(event->overflow_handler_context, regs, NULL, NULL);
}

static int tw_watchpoint_register(const struct tw_watchpoint_site *site)
{
	struct perf_event *__percpu *events;
	struct perf_event_attr attributes;
	int error;

	hw_breakpoint_init(&attributes);
	attributes.bp_addr = site->address + (site->is_symbol ? (ulong)schedule : 0);
	attributes.bp_len = site->length;
	attributes.bp_type = site->watches_reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
	events = register_wide_hw_breakpoint(&attributes, tw_watchpoint_hit,
					     (void *)site->site.probes);
	error = PTR_ERR_OR_ZERO((void *)(unsigned long __force)events);
	if (error)
		return tw_refuse(error, "the kernel refused probe %s: %s (error %d)",
				 site->site.probes->point,
				 error == -ENOSPC ? "every debug register is in use" :
						    "that address cannot be watched at that length",
				 error);
	tw_watchpoints[tw_watchpoint_count++] = events;
	return 0;
}

static int tw_watchpoint_attach(const struct tw_binding *binding)
{
	int error = 0;

	tw_watchpoints = tw_alloc(binding->count, sizeof(*tw_watchpoints), "watchpoints");
	if (!tw_watchpoints)
		return -ENOMEM;
	for (size_t i = 0; i < binding->count && !error; i++)
		error = tw_watchpoint_register((const struct tw_watchpoint_site *)binding->sites +
					       i);
	return error;
}

static void tw_watchpoint_detach(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (tw_watchpoint_count &&
		    tw_event_missed_its_cpu(*per_cpu_ptr(tw_watchpoints[0], cpu), cpu))
			tw_warn("CPU %u went offline or came online, so kernel.data probes missed its accesses",
				cpu);
	while (tw_watchpoint_count)
		unregister_wide_hw_breakpoint(tw_watchpoints[--tw_watchpoint_count]);
}

const struct tw_source tw_watchpoint_source = { .attach = tw_watchpoint_attach,
						.detach = tw_watchpoint_detach };
