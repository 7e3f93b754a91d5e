// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample.h"

#include "core/source.h"
#include "counter.h"
#include "sample_rate.h"
#include "user/scope.h"

/* What perf leaves in hw.interrupts when it stops an event until the next tick. */
#define TW_SAMPLE_THROTTLED (~0ULL)

struct tw_sampler {
	const struct tw_sample_site *site;
	struct tw_counter counter;
	struct tw_task_filter filter;
	atomic_long_t throttled;
	bool running;
};

static struct tw_sampler *tw_samplers;
static size_t tw_sampler_count;

/* Any context; an NMI, for a hardware event on x86. The gate turns away one that interrupts a handler. */
static void tw_sample_overflow(struct perf_event *event, struct perf_sample_data *data,
			       struct pt_regs *regs)
{
	struct tw_sampler *sampler = event->overflow_handler_context;

	if (unlikely(event->hw.interrupts == TW_SAMPLE_THROTTLED))
		atomic_long_inc(&sampler->throttled);
	if (tw_task_filter_has_task(&sampler->filter, current))
		tw_fire(sampler->site->site.probes, regs, NULL, NULL);
}

static int tw_sampler_open(struct tw_sampler *sampler, const struct tw_sample_site *site)
{
	int error = tw_counter_describe(&sampler->counter, site->event, site->code);

	sampler->site = site;
	sampler->counter.attr.freq = !site->period;
	sampler->counter.attr.sample_period = site->period ?: site->frequency;
	if (!error)
		error = tw_task_filter_require(&sampler->filter, &site->scope);
	if (!error)
		error = tw_counter_open(&sampler->counter, tw_sample_overflow, sampler);
	sampler->running = !error;
	return error;
}

static int tw_sample_attach(const struct tw_binding *binding)
{
	const struct tw_sample_site *site = binding->sites;
	int error = 0;

	tw_user_files_hold();
	tw_sample_rate_remember();
	tw_samplers = tw_alloc(binding->count, sizeof(*tw_samplers), "sampling probes");
	if (!tw_samplers)
		return -ENOMEM;
	while (!error && tw_sampler_count < binding->count)
		error = tw_sampler_open(&tw_samplers[tw_sampler_count++], site++);
	return error;
}

static int tw_sample_add_cpu(unsigned int cpu)
{
	int error = 0;

	for (size_t i = 0; i < tw_sampler_count && !error; i++)
		error = tw_counter_add_cpu(&tw_samplers[i].counter, cpu);
	return error;
}

static void tw_sampler_report_gaps(const struct tw_sampler *sampler)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct perf_event *event = sampler->counter.events[cpu];

		if (!IS_ERR_OR_NULL(event) && READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR)
			tw_counter_lost(&sampler->counter, cpu);
	}
	if (atomic_long_read(&sampler->throttled))
		tw_warn("the kernel paused the sampling of '%s' %ld time(s), for exceeding kernel.perf_event_max_sample_rate",
			sampler->counter.name, atomic_long_read(&sampler->throttled));
}

static void tw_sample_detach(void)
{
	while (tw_sampler_count) {
		struct tw_sampler *sampler = &tw_samplers[--tw_sampler_count];

		if (sampler->running)
			tw_sampler_report_gaps(sampler);
		tw_counter_close(&sampler->counter);
	}
	tw_sample_rate_restore();
	tw_user_files_release();
}

const struct tw_source tw_sample_source = { .attach = tw_sample_attach,
					    .add_cpu = tw_sample_add_cpu,
					    .detach = tw_sample_detach };
