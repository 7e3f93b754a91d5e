// SPDX-License-Identifier: GPL-2.0-or-later
#include "timer_profile.h"

#include <asm/irq_regs.h>
#include <linux/smp.h>

#include "compat/kernel.h"
#include "core/source.h"

struct tw_profile_timer {
	struct hrtimer timer;
	const struct tw_profile_site *site;
	unsigned int cpu;
} ____cacheline_aligned;

static struct tw_profile_timer *tw_profile_timers; /* each CPU's, for each site */
static size_t tw_profile_count;

/* Interrupt context. */
static enum hrtimer_restart tw_profile_expired(struct hrtimer *expired)
{
	const struct tw_profile_timer *timer =
		container_of(expired, struct tw_profile_timer, timer);

	/* The kernel hands on the timers of a CPU that goes offline. */
	if (timer->cpu != smp_processor_id())
		return HRTIMER_NORESTART;
	tw_fire(timer->site->site.probes, get_irq_regs(), NULL, NULL);
	if (atomic_read(&tw_state.stop_wanted))
		return HRTIMER_NORESTART;
	hrtimer_forward_now(expired, timer->site->interval);
	return HRTIMER_RESTART;
}

/* Interrupts off, on the timers' own CPU. */
static void tw_profile_start_here(void *first)
{
	struct tw_profile_timer *timers = first;

	for (size_t i = 0; i < tw_profile_count; i++)
		hrtimer_start(&timers[i].timer, timers[i].site->interval,
			      HRTIMER_MODE_REL_PINNED_HARD);
}

static void tw_profile_cancel(unsigned int cpu)
{
	for (size_t i = 0; i < tw_profile_count; i++)
		hrtimer_cancel(&tw_profile_timers[cpu * tw_profile_count + i].timer);
}

/* If the CPU has gone again, this is called at its next coming. */
static int tw_profile_add_cpu(unsigned int cpu)
{
	tw_profile_cancel(cpu);
	smp_call_function_single(cpu, tw_profile_start_here,
				 tw_profile_timers + cpu * tw_profile_count, true);
	return 0;
}

static int tw_profile_attach(const struct tw_binding *binding)
{
	unsigned int cpu;

	tw_profile_timers =
		tw_alloc(nr_cpu_ids * binding->count, sizeof(*tw_profile_timers), "profile timers");
	if (!tw_profile_timers)
		return -ENOMEM;
	tw_profile_count = binding->count;
	for (size_t i = 0; i < nr_cpu_ids * binding->count; i++) {
		tw_profile_timers[i].site =
			(const struct tw_profile_site *)binding->sites + i % binding->count;
		tw_profile_timers[i].cpu = i / binding->count;
		tw_hrtimer_setup(&tw_profile_timers[i].timer, tw_profile_expired);
	}
	for_each_online_cpu(cpu)
		tw_profile_add_cpu(cpu);
	return 0;
}

static void tw_profile_detach(void)
{
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		tw_profile_cancel(cpu);
}

const struct tw_source tw_profile_source = {
	.attach = tw_profile_attach,
	.add_cpu = tw_profile_add_cpu,
	.detach = tw_profile_detach,
};
