// SPDX-License-Identifier: GPL-2.0-or-later
#include "timer_profile.h"

#include <asm/irq_regs.h>
#include <linux/cpuhotplug.h>

#include "compat/kernel.h"
#include "core/source.h"

struct tw_profile_timer {
	struct hrtimer timer;
	const struct tw_profile_site *site;
} ____cacheline_aligned;

static struct tw_profile_timer *tw_profile_timers; /* each CPU's, for each site */
static size_t tw_profile_count;
static int tw_profile_hotplug_state;

/* Interrupt context. */
static enum hrtimer_restart tw_profile_expired(struct hrtimer *expired)
{
	const struct tw_profile_site *site =
		container_of(expired, struct tw_profile_timer, timer)->site;

	tw_fire(site->site.probes, get_irq_regs(), NULL, NULL);
	if (atomic_read(&tw_state.stop_wanted))
		return HRTIMER_NORESTART;
	hrtimer_forward_now(expired, site->interval);
	return HRTIMER_RESTART;
}

/* These two run in @cpu's hotplug thread. */
static int tw_profile_cpu_starts(unsigned int cpu)
{
	struct tw_profile_timer *timers = tw_profile_timers + cpu * tw_profile_count;

	for (size_t i = 0; i < tw_profile_count; i++)
		hrtimer_start(&timers[i].timer, timers[i].site->interval,
			      HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int tw_profile_cpu_stops(unsigned int cpu)
{
	for (size_t i = 0; i < tw_profile_count; i++)
		hrtimer_cancel(&tw_profile_timers[cpu * tw_profile_count + i].timer);
	return 0;
}

static int tw_profile_attach(const struct tw_binding *binding)
{
	int state;

	tw_profile_count = binding->count;
	tw_profile_timers =
		tw_alloc(nr_cpu_ids * binding->count, sizeof(*tw_profile_timers), "profile timers");
	if (!tw_profile_timers)
		return -ENOMEM;
	for (size_t i = 0; i < nr_cpu_ids * binding->count; i++) {
		tw_profile_timers[i].site =
			(const struct tw_profile_site *)binding->sites + i % binding->count;
		tw_hrtimer_setup(&tw_profile_timers[i].timer, tw_profile_expired);
	}
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "tapwright/profile:online",
				  tw_profile_cpu_starts, tw_profile_cpu_stops);
	if (state < 0)
		return tw_refuse(state, "cannot start the profile timers (error %d)", state);
	tw_profile_hotplug_state = state;
	return 0;
}

static void tw_profile_detach(void)
{
	if (tw_profile_hotplug_state)
		cpuhp_remove_state(tw_profile_hotplug_state);
}

const struct tw_source tw_profile_source = { .attach = tw_profile_attach,
					     .detach = tw_profile_detach };
