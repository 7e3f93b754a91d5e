// SPDX-License-Identifier: GPL-2.0-or-later
/* printk() takes locks that probed code may hold, so handlers only queue the places for a worker. */
#include "execution_log.h"

#include <linux/module.h>
#include <linux/workqueue.h>

#include "core/source.h"

#define TW_QUEUED_PLACES 65536

/* A writer claims a slot by raising the head, and the worker empties it before it raises the tail. */
static const char **tw_places;
static atomic_long_t tw_places_head, tw_places_lost;
static unsigned long tw_places_tail;

static void tw_log_places(struct work_struct *work);
static DECLARE_DELAYED_WORK(tw_places_work, tw_log_places);

void tw_log_execution(struct tw_context *c, const char *place)
{
	long head = atomic_long_read(&tw_places_head);

	if (c->restraint == TW_ONLY_READS)
		return;
	/* Begin and end probes hold no lock, and can outlive the worker. */
	if (tw_cpu_of(c)->may_sleep) {
		pr_info("%s: %s\n", THIS_MODULE->name, place);
		return;
	}
	do {
		/* Pairs with tw_log_places(). */
		if (head - smp_load_acquire(&tw_places_tail) >= TW_QUEUED_PLACES)
			return atomic_long_inc(&tw_places_lost);
	} while (!atomic_long_try_cmpxchg(&tw_places_head, &head, head + 1));
	WRITE_ONCE(tw_places[head % TW_QUEUED_PLACES], place);
}

static void tw_log_places(struct work_struct *work)
{
	unsigned long end = atomic_long_read(&tw_places_head);
	const char *place;

	while (tw_places_tail != end &&
	       (place = xchg(&tw_places[tw_places_tail % TW_QUEUED_PLACES], NULL))) {
		pr_info("%s: %s\n", THIS_MODULE->name, place);
		/* Pairs with tw_log_execution(). */
		smp_store_release(&tw_places_tail, tw_places_tail + 1);
		cond_resched();
	}
	if (work)
		schedule_delayed_work(&tw_places_work, 1);
}

static int tw_execution_log_attach(const struct tw_binding *binding)
{
	tw_places = tw_alloc(TW_QUEUED_PLACES, sizeof(*tw_places), "STP_EXECTRACE");
	if (!tw_places)
		return -ENOMEM;
	schedule_delayed_work(&tw_places_work, 1);
	return 0;
}

static void tw_execution_log_detach(void)
{
	cancel_delayed_work_sync(&tw_places_work);
	if (tw_places)
		tw_log_places(NULL);
	if (atomic_long_read(&tw_places_lost))
		tw_warn("%ld statement(s) ran too fast for STP_EXECTRACE to log them",
			atomic_long_read(&tw_places_lost));
}

const struct tw_source tw_execution_log_source = { .attach = tw_execution_log_attach,
						   .detach = tw_execution_log_detach };
