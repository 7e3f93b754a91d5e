// SPDX-License-Identifier: GPL-2.0-or-later
#include "counter.h"

#include "core/perf_events.h"
#include "core/source.h"

static char *tw_codes; /* the lines that staprun has supplied; or NULL */

long tw_counters_take_codes(const char __user *codes)
{
	long length;

	tw_codes = tw_codes ?: tw_alloc(TW_COUNTER_CODES_SIZE, 1, "counters");
	if (!tw_codes)
		return -ENOMEM;
	length = strncpy_from_user(tw_codes, codes, TW_COUNTER_CODES_SIZE - 1);
	return length < 0 ? length : 0;
}

/* The code on the first line for @name after the one that @from is in, or with NULL of all; or NULL. */
static const char *tw_supplied_code(const char *name, const char *from)
{
	size_t length = strlen(name);

	for (const char *line = from ? strchr(from, '\n') : tw_codes; line;
	     line = strchr(line, '\n')) {
		line += *line == '\n';
		if (strncmp(line, name, length) == 0 && line[length] == ' ')
			return line + length + 1;
	}
	return NULL;
}

/* Returns what follows the code; or NULL. */
static const char *tw_code_parse(const char *code, struct perf_event_attr *attr,
				 unsigned int *flags)
{
	int length;

	if (!code || sscanf(code, TW_COUNTER_FORMAT "%n", &attr->type, &attr->config,
			    &attr->config1, &attr->config2, flags, &length) != 5)
		return NULL;
	attr->exclude_user = !!(*flags & TW_COUNTER_NO_USER);
	attr->exclude_kernel = !!(*flags & TW_COUNTER_NO_KERNEL);
	attr->exclude_hv = !!(*flags & TW_COUNTER_NO_HYPERVISOR);
	attr->exclude_host = !!(*flags & TW_COUNTER_NO_HOST);
	attr->exclude_guest = !!(*flags & TW_COUNTER_NO_GUEST);
	return code + length + (code[length] == ' ');
}

int tw_counter_describe(struct tw_counter *counter, const char *name, const char *code)
{
	bool is_supplied = strcmp(code, TW_COUNTER_UNKNOWN) == 0;
	unsigned int flags;
	const char *cpus;

	memset(counter, 0, sizeof(*counter));
	counter->name = name;
	cpus = tw_code_parse(is_supplied ? tw_supplied_code(name, NULL) : code, &counter->attr,
			     &flags);
	if (!cpus)
		return tw_refuse(-EINVAL, "staprun did not encode the event '%s' for this PMU",
				 name);
	counter->attr.size = sizeof(counter->attr);
	counter->attr.pinned = 1;
	counter->is_optional = flags & TW_COUNTER_OPTIONAL;
	counter->depends_on_cpu = is_supplied && *cpus != '-';
	return 0;
}

bool tw_counters_are_alike(const struct tw_counter *one, const struct tw_counter *other)
{
	if (one->depends_on_cpu || other->depends_on_cpu)
		return strcmp(one->name, other->name) == 0;
	return memcmp(&one->attr, &other->attr, sizeof(one->attr)) == 0;
}

/* Such as "0-3,8", up to anything else. */
static bool tw_list_has(const char *list, unsigned int cpu)
{
	for (char *end; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
		unsigned long first = simple_strtoul(list, &end, 10);
		unsigned long last = *end == '-' ? simple_strtoul(end + 1, &end, 10) : first;

		if (cpu >= first && cpu <= last)
			return true;
	}
	return false;
}

/* Some PMUs cannot count in guests, and want to be told not to. */
static struct perf_event *tw_event_create(const struct tw_counter *counter,
					  struct perf_event_attr *attr, unsigned int cpu)
{
	for (;; attr->exclude_guest = 1) {
		struct perf_event *event = tw_perf_event_create(attr, cpu, NULL, counter->overflow,
								counter->overflow_data);

		if (attr->exclude_guest ||
		    (event != ERR_PTR(-EOPNOTSUPP) && event != ERR_PTR(-EBUSY)))
			return event;
	}
}

/* A CPU that was offline may be in no list, but each PMU refuses another's CPUs. */
static struct perf_event *tw_event_create_for_kind(const struct tw_counter *counter,
						   unsigned int cpu)
{
	struct perf_event *event = ERR_PTR(-ENOENT);
	struct perf_event_attr attr = counter->attr;
	unsigned int flags = 0;
	const char *code;

	for (code = tw_supplied_code(counter->name, NULL); code;
	     code = tw_supplied_code(counter->name, code))
		if (tw_list_has(tw_code_parse(code, &attr, &flags) ?: "", cpu))
			return tw_event_create(counter, &attr, cpu);
	if (flags & TW_COUNTER_ONLY_THERE)
		return TW_NOT_COUNTED;
	for (code = tw_supplied_code(counter->name, NULL); code && IS_ERR(event);
	     code = tw_supplied_code(counter->name, code))
		if (tw_code_parse(code, &attr, &flags))
			event = tw_event_create(counter, &attr, cpu);
	return event;
}

static struct perf_event *tw_counter_create(struct tw_counter *counter, unsigned int cpu)
{
	struct perf_event_attr attr = counter->attr;
	struct perf_event *event = counter->depends_on_cpu ?
					   tw_event_create_for_kind(counter, cpu) :
					   tw_event_create(counter, &attr, cpu);

	if (!counter->is_optional || (event != ERR_PTR(-ENOENT) && event != ERR_PTR(-EOPNOTSUPP) &&
				      event != ERR_PTR(-ENODEV) && event != ERR_PTR(-EINVAL)))
		return event;
	counter->is_lacking = true;
	return TW_NOT_COUNTED;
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

	if (event == TW_NOT_COUNTED || (event && READ_ONCE(event->state) != PERF_EVENT_STATE_OFF))
		return 0;
	count = tw_counter_retire(counter, cpu);
	event = tw_counter_create(counter, cpu);
	if (event == TW_NOT_COUNTED) {
		WRITE_ONCE(counter->events[cpu], event);
		return 0;
	}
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
			"too many counters: CPU %u has none left for '%s'; perf or the NMI watchdog may hold some",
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
		if (IS_ERR_OR_NULL(counter->events[cpu]))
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
