// SPDX-License-Identifier: GPL-2.0-or-later
/* Setting watches up, and taking them down. Process context. */
#include "watch.h"

#include "core/source.h"
#include "gaps.h"
#include "kernel_costs.h"
#include "user_costs.h"
#include "watch_calls.h"

struct tw_watch *tw_watches;
size_t tw_watch_count;
static enum {
	TW_WATCHES_CLOSED,
	TW_WATCHES_FAILED,
	TW_WATCHES_MEASURING,
	TW_WATCHES_READY
} tw_watches_stage;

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
	while (i < all->counter_count && !tw_counters_are_alike(&all->counters[i], &counter))
		i++;
	if (i == TW_COUNTERS_MAX)
		return tw_refuse(-E2BIG, "a script can count at most %d different events",
				 TW_COUNTERS_MAX);
	if (i == all->counter_count)
		all->counters[all->counter_count++] = counter;
	all->counters[i].is_optional &= counter.is_optional;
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
	watch->summaries = tw_alloc(nr_cpu_ids, sizeof(*watch->summaries), "watches");
	if (!events || !codes || !watch->summaries)
		return -ENOMEM;
	while (!error && events && codes && watch->event_count < TW_WATCH_EVENTS_MAX)
		error = tw_watch_add_event(watch, strsep(&events, ","), strsep(&codes, ","));
	watch->offset = all->data_words;
	all->data_words += sizeof(struct tw_watch_thread) / sizeof(u64) +
			   (1 + site->depth) * tw_watch_lap_words(watch);
	all->capacity = max_t(long, all->capacity, site->threads);
	return error;
}

static int tw_watch_report_lacks(const struct tw_watch *watch)
{
	unsigned int counted = 0;

	for (unsigned int i = 0; i < watch->event_count; i++)
		counted += !tw_thread_counts.counters[watch->counters[i]].is_lacking;
	if (!counted)
		return tw_refuse(
			-ENOENT,
			"the CPU has no PMU, or its PMU lacks all of %s; the set os works everywhere",
			watch->site->events);
	for (unsigned int i = 0; i < watch->event_count; i++)
		if (tw_thread_counts.counters[watch->counters[i]].is_lacking)
			tw_warn("this CPU cannot count '%s', which is left out", watch->events[i]);
	return 0;
}

static long tw_watches_open(const struct tw_binding *binding)
{
	const struct tw_watch_site *site = binding->sites;
	bool has_stopwatch = false;
	int error = 0;

	tw_watches = tw_alloc(binding->count, sizeof(*tw_watches), "watches");
	if (!tw_watches)
		return -ENOMEM;
	for (; !error && tw_watch_count < binding->count; site++) {
		has_stopwatch |= site->depth;
		error = tw_watch_init(&tw_watches[tw_watch_count++], site);
	}
	if (has_stopwatch)
		tw_meter_set_up();
	error = error ?: tw_thread_counts_start();
	for (size_t i = 0; !error && i < tw_watch_count; i++)
		error = tw_watch_report_lacks(&tw_watches[i]);
	if (!error && has_stopwatch)
		error = tw_gaps_open();
	if (error)
		return error;
	tw_watches_stage = TW_WATCHES_MEASURING;
	if (has_stopwatch)
		tw_kernel_costs_measure();
	return has_stopwatch ? tw_user_costs_wanted() : 0;
}

long tw_watches_prepare(unsigned long step)
{
	long result = -EINVAL;

	for (size_t i = 0; step == TW_WATCHES_OPEN && tw_watches_stage == TW_WATCHES_CLOSED &&
			   i < tw_script.binding_count;
	     i++) {
		if (tw_script.bindings[i].source != &tw_watch_source)
			continue;
		tw_watches_stage = TW_WATCHES_FAILED;
		return tw_watches_open(&tw_script.bindings[i]);
	}
	if (tw_watches_stage == TW_WATCHES_CLOSED)
		return 0;
	if (tw_watches_stage == TW_WATCHES_MEASURING)
		result = tw_user_costs_step(step);
	if (!result && step == TW_WATCHES_FINISH) {
		tw_gaps_close();
		tw_watches_stage = TW_WATCHES_READY;
	}
	return result;
}

void tw_watches_release(void)
{
	tw_user_costs_step(TW_WATCHES_FINISH);
	tw_thread_counts_stop();
}

static int tw_watch_attach(const struct tw_binding *binding)
{
	bool has_scope = false;
	unsigned int cpu;
	int error = 0;

	tw_user_files_hold();
	if (tw_watches_stage != TW_WATCHES_READY)
		return tw_refuse(-EINVAL, "this module's counters need a newer staprun");
	for_each_online_cpu(cpu)
		error = error ?: tw_thread_counts_add_cpu(cpu);
	for (struct tw_watch *watch = tw_watches; !error && watch < tw_watches + tw_watch_count;
	     watch++) {
		has_scope |= tw_scope_is_named(&watch->site->scope);
		error = tw_task_filter_require(&watch->filter, &watch->site->scope);
	}
	return !error && has_scope ? tw_thread_counts_follow(tw_watch_wants) : error;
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
