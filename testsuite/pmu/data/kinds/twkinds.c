// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Two PMUs, twbig on CPU 0 and twlittle on CPU 1, that have other codes for the event "work". Writing N to
 * the parameter of that name makes it happen N times on the writer's CPU.
 */
#include <linux/module.h>
#include <linux/perf_event.h>

struct kind {
	struct pmu pmu;
	const char *name, *event;
	int cpu;
	u64 code;
	atomic64_t work;
};

static struct kind kinds[] = {
	{ .name = "twbig", .cpu = 0, .event = "event=0x11", .code = 0x11 },
	{ .name = "twlittle", .cpu = 1, .event = "event=0x122,edge", .code = 0x100040022 },
};

static struct kind *kind_of(struct pmu *pmu)
{
	return container_of(pmu, struct kind, pmu);
}

static int init_event(struct perf_event *event)
{
	const struct kind *kind = kind_of(event->pmu);

	if (event->attr.type != kind->pmu.type || event->cpu != kind->cpu)
		return -ENOENT;
	return event->attr.config == kind->code ? 0 : -EINVAL;
}

static void read_event(struct perf_event *event)
{
	s64 now = atomic64_read(&kind_of(event->pmu)->work);

	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void start_event(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, atomic64_read(&kind_of(event->pmu)->work));
}

static void stop_event(struct perf_event *event, int flags)
{
	read_event(event);
}

static int add_event(struct perf_event *event, int flags)
{
	start_event(event, flags);
	return 0;
}

static ssize_t cpus_show(struct device *device, struct device_attribute *attribute, char *text)
{
	return sprintf(text, "%d\n", kind_of(dev_get_drvdata(device))->cpu);
}

static ssize_t work_show(struct device *device, struct device_attribute *attribute, char *text)
{
	return sprintf(text, "%s\n", kind_of(dev_get_drvdata(device))->event);
}

static DEVICE_ATTR_RO(cpus);
static DEVICE_ATTR_RO(work);
PMU_FORMAT_ATTR(event, "config:0-7,32-35");
PMU_FORMAT_ATTR(edge, "config:18");

static const struct attribute_group *groups[] = {
	&(struct attribute_group){ .attrs = (struct attribute *[]){ &dev_attr_cpus.attr, NULL } },
	&(struct attribute_group){ .name = "events",
				   .attrs = (struct attribute *[]){ &dev_attr_work.attr, NULL } },
	&(struct attribute_group){ .name = "format",
				   .attrs =
					   (struct attribute *[]){ &format_attr_event.attr,
								   &format_attr_edge.attr, NULL } },
	NULL,
};

static int do_work(const char *text, const struct kernel_param *parameter)
{
	atomic64_add(simple_strtol(text, NULL, 10), &kinds[raw_smp_processor_id() % 2].work);
	return 0;
}

module_param_call(work, do_work, NULL, NULL, 0200);

static int __init add_kinds(void)
{
	int error = 0;

	for (struct kind *kind = kinds; !error && kind < kinds + 2; kind++) {
		kind->pmu = (struct pmu){ .module = THIS_MODULE,
					  .task_ctx_nr = perf_invalid_context,
					  .attr_groups = groups,
					  .event_init = init_event,
					  .add = add_event,
					  .del = stop_event,
					  .start = start_event,
					  .stop = stop_event,
					  .read = read_event };
		error = perf_pmu_register(&kind->pmu, kind->name, -1);
	}
	return error;
}

static void __exit remove_kinds(void)
{
	perf_pmu_unregister(&kinds[0].pmu);
	perf_pmu_unregister(&kinds[1].pmu);
}

module_init(add_kinds);
module_exit(remove_kinds);
MODULE_DESCRIPTION("Two kinds of core");
MODULE_LICENSE("GPL");
