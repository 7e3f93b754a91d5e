// SPDX-License-Identifier: GPL-2.0-or-later
/* The mutex orders the sources' rearm() calls, and protects each condition's `armed`. */
#include "arming.h"

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "source.h"

/* A condition must stay false this long, so one that flickers does not patch the kernel each time. */
#define TW_DISARM_DELAY (HZ / 4)

static DEFINE_MUTEX(tw_arming_mutex);
static bool tw_arming_is_on;

static void tw_arming_sweep(struct work_struct *work);
static DECLARE_DELAYED_WORK(tw_arming_sweep_work, tw_arming_sweep);

static void tw_arming_update(bool may_disarm)
{
	bool changed = false, any_armed = false;

	mutex_lock(&tw_arming_mutex);
	for (size_t i = 0; tw_arming_is_on && i < tw_script.condition_count; i++) {
		struct tw_condition *condition = &tw_script.conditions[i];
		bool was_armed = condition->armed;

		/* Cleared first: tw_arming_review() sees that, or we see what its handler stored. */
		smp_store_mb(condition->armed, false);
		WRITE_ONCE(condition->armed,
			   (may_disarm ? xchg(&condition->held_lately, 0) : was_armed) ||
				   condition->holds());
		changed |= condition->armed != was_armed;
		any_armed |= condition->armed;
	}
	for (size_t i = 0; changed && i < tw_script.binding_count; i++)
		if (tw_script.bindings[i].source->rearm)
			tw_script.bindings[i].source->rearm(&tw_script.bindings[i]);
	if (any_armed)
		schedule_delayed_work(&tw_arming_sweep_work, TW_DISARM_DELAY);
	mutex_unlock(&tw_arming_mutex);
}

static void tw_arming_sweep(struct work_struct *work)
{
	tw_arming_update(true);
}

void tw_arming_catch_up(void)
{
	if (tw_script.condition_count)
		tw_arming_update(false);
}

static void tw_arming_arm(struct work_struct *work)
{
	tw_arming_catch_up();
}

static DECLARE_WORK(tw_arming_arm_work, tw_arming_arm);

void tw_arming_review(void)
{
	for (size_t i = 0; i < tw_script.condition_count; i++) {
		struct tw_condition *condition = &tw_script.conditions[i];

		if (!condition->holds())
			continue;
		smp_store_mb(condition->held_lately, 1);
		if (!READ_ONCE(condition->armed))
			queue_work(system_highpri_wq, &tw_arming_arm_work);
	}
}

void tw_arming_check(const struct tw_site *site, int error)
{
	if (error)
		tw_fail("the kernel refused to switch probe %s %s (error %d)", site->probes->point,
			tw_site_is_armed(site) ? "on" : "off", error);
}

void tw_arming_start(void)
{
	for (size_t i = 0; i < tw_script.condition_count; i++)
		tw_script.conditions[i].armed = true;
	tw_arming_is_on = true;
	tw_arming_update(true);
}

void tw_arming_stop(void)
{
	mutex_lock(&tw_arming_mutex);
	tw_arming_is_on = false;
	mutex_unlock(&tw_arming_mutex);
}

void tw_arming_release(void)
{
	cancel_work_sync(&tw_arming_arm_work);
	cancel_delayed_work_sync(&tw_arming_sweep_work);
}
