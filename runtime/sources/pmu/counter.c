// SPDX-License-Identifier: GPL-2.0-or-later
#include "counter.h"

#include <linux/moduleparam.h>

#include "core/source.h"

static char tw_events[TW_COUNTER_PARAMETER_SIZE];
module_param_string(tw_events, tw_events, sizeof(tw_events), 0200);

static const char *tw_counter_supplied_code(const char *name)
{
	size_t length = strlen(name);

	for (const char *line = tw_events; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (strncmp(line, name, length) == 0 && line[length] == ' ')
			return line + length + 1;
	}
	return "";
}

int tw_counter_describe(struct tw_counter *counter, const char *name, const char *code)
{
	struct perf_event_attr *attr = &counter->attr;
	unsigned int flags;

	if (strcmp(code, TW_COUNTER_UNKNOWN) == 0)
		code = tw_counter_supplied_code(name);
	memset(counter, 0, sizeof(*counter));
	counter->name = name;
	if (sscanf(code, TW_COUNTER_FORMAT, &attr->type, &attr->config, &attr->config1,
		   &attr->config2, &flags) != 5)
		return tw_refuse(-EINVAL, "staprun did not encode the event '%s' for this PMU",
				 name);
	attr->size = sizeof(*attr);
	attr->pinned = 1;
	attr->exclude_user = !!(flags & TW_COUNTER_NO_USER);
	attr->exclude_kernel = !!(flags & TW_COUNTER_NO_KERNEL);
	attr->exclude_hv = !!(flags & TW_COUNTER_NO_HYPERVISOR);
	attr->exclude_host = !!(flags & TW_COUNTER_NO_HOST);
	attr->exclude_guest = !!(flags & TW_COUNTER_NO_GUEST);
	return 0;
}

static int tw_counter_refuse(const struct tw_counter *counter, unsigned int cpu, int error)
{
	if (error == -ENOENT || error == -EOPNOTSUPP || error == -ENODEV)
		return tw_refuse(
			error,
			"CPU %u cannot %s '%s': it has no PMU, or its PMU lacks the event; software events such as cpu-clock work everywhere",
			cpu, counter->attr.sample_period ? "sample" : "count", counter->name);
	return tw_refuse(error, "the kernel refused the event '%s' on CPU %u (error %d)",
			 counter->name, cpu, error);
}

/* An event ends for good when its CPU goes offline. Returns its count. */
static u64 tw_counter_retire(struct tw_counter *counter, unsigned int cpu)
{
	struct perf_event *event = counter->events[cpu];
	u64 count;

	if (!event)
		return 0;
	WRITE_ONCE(counter->events[cpu], NULL);
	synchronize_rcu_expedited();
	count = local64_read(&event->count);
	perf_event_release_kernel(event);
	return count;
}

int tw_counter_add_cpu(struct tw_counter *counter, unsigned int cpu)
{
	struct perf_event *event = counter->events[cpu];
	u64 count;

	if (event && READ_ONCE(event->state) != PERF_EVENT_STATE_OFF)
		return 0;
	count = tw_counter_retire(counter, cpu);
	event = perf_event_create_kernel_counter(&counter->attr, cpu, NULL, counter->overflow,
						 counter->overflow_data);
	if (IS_ERR(event))
		return tw_counter_refuse(counter, cpu, PTR_ERR(event));
	local64_add(count, &event->count);
	/* Pairs with tw_counter_read(). */
	smp_store_release(&counter->events[cpu], event);
	if (event->cpu != cpu)
		return tw_refuse(-EINVAL, "'%s' is not an event of a CPU's own PMU", counter->name);
	/* It may look inactive for a moment, while perf rearranges that CPU's counters. */
	if (READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE)
		perf_event_enable(event);
	if (READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE)
		return tw_refuse(
			-ENOSPC,
			"too many counters: CPU %u has none left for '%s'; count fewer events, or stop the PMU's other users, such as perf or the NMI watchdog",
			cpu, counter->name);
	return 0;
}

int tw_counter_open(struct tw_counter *counter, perf_overflow_handler_t overflow, void *data)
{
	unsigned int cpu;
	int error = 0;

	counter->overflow = overflow;
	counter->overflow_data = data;
	counter->final = tw_alloc(nr_cpu_ids, sizeof(u64), "counters");
	if (counter->final)
		counter->events = tw_alloc(nr_cpu_ids, sizeof(struct perf_event *), "counters");
	if (!counter->events)
		return -ENOMEM;
	for_each_online_cpu(cpu)
		if (!error)
			error = tw_counter_add_cpu(counter, cpu);
	return error;
}

/* No reader may be running. */
void tw_counter_close(struct tw_counter *counter)
{
	u64 enabled, running;
	unsigned int cpu;

	if (!counter->events)
		return;
	for_each_possible_cpu(cpu) {
		if (!counter->events[cpu])
			continue;
		counter->final[cpu] =
			perf_event_read_value(counter->events[cpu], &enabled, &running);
		perf_event_release_kernel(counter->events[cpu]);
	}
	counter->events = NULL;
}

void tw_counter_lost(const struct tw_counter *counter, unsigned int cpu)
{
	if (counter->events[cpu])
		tw_fail("the counter of '%s' on CPU %u was taken away, by another user of the PMU or as the CPU went offline",
			counter->name, cpu);
	else
		tw_fail("CPU %u was used before its counter of '%s' was open, just as it came online",
			cpu, counter->name);
}
