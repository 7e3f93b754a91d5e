// SPDX-License-Identifier: GPL-2.0-or-later
/* Setting watches up, and taking them down. Process context. */
#include "watch.h"

#include "core/source.h"
#include "watch_calls.h"
#include "watch_cost.h"

struct tw_watch *tw_watches;
size_t tw_watch_count;

static char *tw_watch_copy(const char *text)
{
	char *copy = tw_alloc(strlen(text) + 1, 1, "watches");

	return copy ? strcpy(copy, text) : NULL;
}

/* Watches of the same event share its counter. */
static int tw_watch_add_event(struct tw_watch *watch, const char *name, const char *code)
{
	struct tw_thread_counts *all = &tw_thread_counts;
	struct tw_counter counter;
	unsigned int i = 0;
	int error = tw_counter_describe(&counter, name, code);

	if (error)
		return error;
	while (i < all->counter_count &&
	       memcmp(&all->counters[i].attr, &counter.attr, sizeof(counter.attr)) != 0)
		i++;
	if (i == TW_COUNTERS_MAX)
		return tw_refuse(-E2BIG, "a script can count at most %d different events",
				 TW_COUNTERS_MAX);
	if (i == all->counter_count)
		all->counters[all->counter_count++] = counter;
	watch->events[watch->event_count] = name;
	watch->counters[watch->event_count++] = i;
	return 0;
}

/* Interrupts off. */
static bool tw_watch_wants(struct task_struct *task)
{
	for (const struct tw_watch *watch = tw_watches; watch < tw_watches + tw_watch_count;
	     watch++)
		if (tw_scope_is_named(&watch->site->scope) &&
		    tw_task_filter_has_task(&watch->filter, task))
			return true;
	return false;
}

static int tw_watch_init(struct tw_watch *watch, const struct tw_watch_site *site)
{
	char *events = tw_watch_copy(site->events), *codes = tw_watch_copy(site->codes);
	struct tw_thread_counts *all = &tw_thread_counts;
	int error = 0;

	watch->site = site;
	watch->last_entry = TW_WATCH_BY_TRAP;
	watch->summaries = tw_alloc(nr_cpu_ids, sizeof(*watch->summaries), "watches");
	if (!events || !codes || !watch->summaries)
		return -ENOMEM;
	while (!error && events && codes && watch->event_count < TW_WATCH_EVENTS_MAX)
		error = tw_watch_add_event(watch, strsep(&events, ","), strsep(&codes, ","));
	watch->offset = all->data_words;
	all->data_words += sizeof(struct tw_watch_thread) / sizeof(u64) +
			   (1 + site->depth) * tw_watch_lap_words(watch);
	all->capacity = max_t(long, all->capacity, site->threads);
	if (tw_scope_is_named(&site->scope))
		all->is_wanted = tw_watch_wants;
	if (error)
		return error;
	return tw_task_filter_require(&watch->filter, &site->scope);
}

static int tw_watch_attach(const struct tw_binding *binding)
{
	const struct tw_watch_site *site = binding->sites;
	int error = 0;

	tw_user_files_hold();
	tw_watches = tw_alloc(binding->count, sizeof(*tw_watches), "watches");
	if (!tw_watches)
		return -ENOMEM;
	while (!error && tw_watch_count < binding->count)
		error = tw_watch_init(&tw_watches[tw_watch_count++], site++);
	if (!error)
		error = tw_thread_counts_start();
	if (error)
		return error;
	return tw_watch_measure_costs();
}

/* A watch's own handler runs once. A counter's never does. */
static void tw_watch_announce(void)
{
	for (const struct tw_watch *watch = tw_watches; watch < tw_watches + tw_watch_count;
	     watch++)
		if (watch->site->depth)
			tw_fire_unscoped(watch->site->site.probes, NULL);
}

static void tw_watch_detach(void)
{
	tw_thread_counts_stop();
	tw_user_files_release();
	for (struct tw_watch *watch = tw_watches; watch < tw_watches + tw_watch_count; watch++) {
		if (atomic_long_read(&watch->unstarted))
			tw_warn("%ld handler run(s) were cut short: watch '%s' was stopped without having been started",
				atomic_long_read(&watch->unstarted), watch->site->name);
		if (atomic_long_read(&watch->moved))
			tw_warn("%ld handler run(s) were cut short: the .percpu watch '%s' was started on one CPU and stopped on another",
				atomic_long_read(&watch->moved), watch->site->name);
	}
}

const struct tw_source tw_watch_source = {
	.attach = tw_watch_attach,
	.announce = tw_watch_announce,
	.add_cpu = tw_thread_counts_add_cpu,
	.detach = tw_watch_detach,
};
