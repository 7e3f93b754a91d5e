// SPDX-License-Identifier: GPL-2.0-or-later
#include "watchpoint.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "core/source.h"
#include "sources/pmu/counter.h"

static struct tw_counter *tw_watchpoints;
static size_t tw_watchpoint_count;
static struct pid *tw_watched_process;

/* The debug exception, which is like an NMI. Watchpoints are off while it runs. */
static void tw_watchpoint_hit(struct perf_event *event, struct perf_sample_data *sample,
			      struct pt_regs *regs)
{
	const struct tw_watchpoint_site *site = event->overflow_handler_context;

	if (!site->in_target || task_tgid(current) == tw_watched_process)
		tw_fire(site->site.probes, regs, NULL, NULL);
}

static int tw_watchpoint_find_target(const struct tw_watchpoint_site *site)
{
	struct task_struct *target;

	rcu_read_lock();
	target = tw_environment.target ?
			 pid_task(find_vpid((int)tw_environment.target), PIDTYPE_PID) :
			 NULL;
	if (target)
		tw_watched_process = get_task_pid(target, PIDTYPE_TGID);
	rcu_read_unlock();
	return tw_watched_process ? 0 :
				    tw_refuse(-ESRCH, "probe %s needs a process: give -c or -x",
					      site->site.probes->point);
}

static int tw_watchpoint_register(const struct tw_watchpoint_site *site)
{
	struct tw_counter *counter = &tw_watchpoints[tw_watchpoint_count++];
	int error = site->in_target && !tw_watched_process ? tw_watchpoint_find_target(site) : 0;

	if (error)
		return error;
	counter->name = site->site.probes->point;
	hw_breakpoint_init(&counter->attr);
	counter->attr.bp_addr = site->address + (site->is_symbol ? (ulong)schedule : 0);
	counter->attr.bp_len = site->length;
	counter->attr.bp_type = site->watches_reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
	error = tw_counter_open(counter, tw_watchpoint_hit, (void *)site);
	if (error && error != -ENOMEM)
		return tw_refuse(error, "the kernel refused probe %s: %s (error %d)",
				 site->site.probes->point,
				 error == -ENOSPC ? "every debug register is in use" :
						    "that address cannot be watched at that length",
				 error);
	return error;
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

static int tw_watchpoint_add_cpu(unsigned int cpu)
{
	int error = 0;

	for (size_t i = 0; i < tw_watchpoint_count && !error; i++)
		error = tw_counter_add_cpu(&tw_watchpoints[i], cpu);
	return error;
}

static void tw_watchpoint_detach(void)
{
	while (tw_watchpoint_count)
		tw_counter_close(&tw_watchpoints[--tw_watchpoint_count]);
	put_pid(tw_watched_process);
	tw_watched_process = NULL;
}

const struct tw_source tw_watchpoint_source = {
	.attach = tw_watchpoint_attach,
	.add_cpu = tw_watchpoint_add_cpu,
	.detach = tw_watchpoint_detach,
};
