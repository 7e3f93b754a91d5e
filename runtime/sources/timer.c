// SPDX-License-Identifier: GPL-2.0-or-later
#include "timer.h"

#include <linux/prandom.h>
#include <linux/random.h>

#include "compat/kernel.h"
#include "core/source.h"

/* A shorter interval could keep a CPU in its timer interrupt for good. */
#define TW_TIMER_MIN_NS 100000L

struct tw_timer {
	struct hrtimer timer;
	const struct tw_timer_site *site;
	struct rnd_state random; /* only its own expiry uses it */
};

static struct tw_timer *tw_timers;
static size_t tw_timer_count;

static ktime_t tw_timer_interval(struct tw_timer *timer)
{
	long interval = timer->site->interval, spread = timer->site->spread;

	if (spread) {
		u64 random = (u64)prandom_u32_state(&timer->random) << 32 |
			     prandom_u32_state(&timer->random);

		interval += (long)(random % (2 * (u64)spread + 1)) - spread;
	}
	return max(interval, TW_TIMER_MIN_NS);
}

/* Interrupt context. */
static enum hrtimer_restart tw_timer_expired(struct hrtimer *expired)
{
	struct tw_timer *timer = container_of(expired, struct tw_timer, timer);

	tw_fire_unscoped(timer->site->site.probes, NULL);
	/* Many timers could otherwise keep staprun from ever stopping them. */
	if (atomic_read(&tw_state.stop_wanted))
		return HRTIMER_NORESTART;
	hrtimer_forward_now(expired, tw_timer_interval(timer));
	return HRTIMER_RESTART;
}

static int tw_timer_attach(const struct tw_binding *binding)
{
	tw_timers = tw_alloc(binding->count, sizeof(*tw_timers), "timers");
	if (!tw_timers)
		return -ENOMEM;
	for (; tw_timer_count < binding->count; tw_timer_count++) {
		struct tw_timer *timer = &tw_timers[tw_timer_count];

		timer->site = (const struct tw_timer_site *)binding->sites + tw_timer_count;
		prandom_seed_state(&timer->random, get_random_u64());
		tw_hrtimer_setup(&timer->timer, tw_timer_expired);
	}
	return 0;
}

static void tw_timer_start(void)
{
	for (size_t i = 0; i < tw_timer_count; i++)
		hrtimer_start(&tw_timers[i].timer, tw_timer_interval(&tw_timers[i]),
			      HRTIMER_MODE_REL_HARD);
}

static void tw_timer_detach(void)
{
	while (tw_timer_count)
		hrtimer_cancel(&tw_timers[--tw_timer_count].timer);
}

const struct tw_source tw_timer_source = {
	.attach = tw_timer_attach,
	.start = tw_timer_start,
	.detach = tw_timer_detach,
};
