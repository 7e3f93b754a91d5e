// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Handler context. Begin and end probes come with interrupts on, so each entry point turns them
 * off: a context switch would change the thread's record.
 */
#include "watch_calls.h"

#include "arch/contract.h"
#include "core/source.h"

static struct tw_watch *tw_watch_find(struct tw_context *c, const char *name, bool is_counter)
{
	for (struct tw_watch *watch = tw_watches; watch < tw_watches + tw_watch_count; watch++)
		if (!watch->site->depth == is_counter && strcmp(watch->site->name, name) == 0)
			return watch;
	tw_error(c, "no %s probe declares '%s'", is_counter ? ".counter" : "pmc.watch", name);
	return NULL;
}

static struct tw_thread *tw_watch_need_thread(struct tw_context *c)
{
	struct tw_thread *thread = tw_thread_current(true);

	if (!thread)
		tw_error(c, "more than %lu threads have counters; raise the watch's .threads()",
			 tw_thread_counts.capacity);
	return thread;
}

static struct tw_watch_thread *tw_watch_part(const struct tw_watch *watch, struct tw_thread *thread)
{
	return thread ? (struct tw_watch_thread *)(thread->data + watch->offset) : NULL;
}

static struct tw_lap *tw_watch_lap(const struct tw_watch *watch, struct tw_watch_thread *part,
				   unsigned int level)
{
	return (struct tw_lap *)(part->laps + level * tw_watch_lap_words(watch));
}

static u64 tw_watch_read(struct tw_context *c, const struct tw_watch *watch,
			 const struct tw_thread *thread, unsigned int event)
{
	unsigned int counter = watch->counters[event];
	u64 count;

	if (unlikely(watch->site->per_cpu ? !tw_counter_read(&tw_thread_counts.counters[counter],
							     smp_processor_id(), &count) :
					    !tw_thread_read(thread, counter, &count)))
		tw_error(c, "the counter of '%s' is gone", watch->events[event]);
	return count;
}

static struct tw_reading tw_watch_read_with_cost(struct tw_context *c, const struct tw_watch *watch,
						 struct tw_thread *thread, unsigned int event)
{
	u64 count = tw_watch_read(c, watch, thread, event), own = count;

	if (watch->site->per_cpu)
		tw_thread_read(thread, watch->counters[event], &own);
	return (struct tw_reading){ .count = count,
				    .cost = tw_meter_cost(thread, watch->counters[event], own) };
}

static void tw_watch_hold_meter(const struct tw_context *c, struct tw_thread *thread)
{
	const struct tw_probe_kind *kind = c->probe->kind;

	tw_meter_hold(thread, kind->in_kernel_code || kind->in_user_code || kind->is_syscall ||
				      kind->event);
}

void tw_watch_start(struct tw_context *c, const char *name)
{
	struct tw_watch *watch = tw_watch_find(c, name, false);
	struct tw_watch_thread *part;
	struct tw_thread *thread;
	unsigned long flags;

	if (!watch)
		return;
	local_irq_save(flags);
	thread = tw_watch_need_thread(c);
	part = tw_watch_part(watch, thread);
	if (part && part->depth == watch->site->depth) {
		tw_error(c, "watch '%s' is nested more than %ld deep; raise its .depth()", name,
			 watch->site->depth);
	} else if (part) {
		struct tw_lap *lap = tw_watch_lap(watch, part, ++part->depth);

		lap->cpu = smp_processor_id();
		tw_watch_hold_meter(c, thread);
		for (unsigned int i = 0; i < watch->event_count; i++)
			lap->events[i] = tw_watch_read_with_cost(c, watch, thread, i);
	}
	local_irq_restore(flags);
}

static void tw_watch_summarise(struct tw_watch *watch, const struct tw_lap *lap)
{
	struct tw_watch_summary *summary = &watch->summaries[smp_processor_id()];

	for (unsigned int i = 0; i < watch->event_count; i++) {
		u64 count = lap->events[i].count;

		if (!summary->calls || count < summary->events[i].minimum)
			summary->events[i].minimum = count;
		summary->events[i].maximum = max(summary->events[i].maximum, count);
		summary->events[i].total += count;
		summary->events[i].net_total += count - lap->events[i].cost;
	}
	summary->calls++;
}

static enum tw_lap_outcome tw_watch_finish_lap(struct tw_context *c, struct tw_watch *watch,
					       struct tw_thread *thread)
{
	struct tw_watch_thread *part = tw_watch_part(watch, thread);
	struct tw_lap *lap, *last = tw_watch_lap(watch, part, 0);

	if (!part->depth)
		return TW_LAP_UNSTARTED;
	lap = tw_watch_lap(watch, part, part->depth--);
	tw_meter_drop(thread);
	if (watch->site->per_cpu && lap->cpu != smp_processor_id())
		return TW_LAP_MOVED;
	for (unsigned int i = 0; i < watch->event_count; i++) {
		struct tw_reading now = tw_watch_read_with_cost(c, watch, thread, i);

		last->events[i].count = now.count - lap->events[i].count;
		last->events[i].cost = min(now.cost - lap->events[i].cost, last->events[i].count);
	}
	if (c->last_error)
		return TW_LAP_NONE;
	tw_watch_summarise(watch, last);
	return TW_LAP_MEASURED;
}

long tw_watch_stop(struct tw_context *c, const char *name)
{
	struct tw_watch *watch = tw_watch_find(c, name, false);
	enum tw_lap_outcome outcome = TW_LAP_NONE;
	struct tw_thread *thread;
	unsigned long flags;

	if (!watch)
		return 0;
	local_irq_save(flags);
	thread = tw_watch_need_thread(c);
	if (thread) {
		outcome = tw_watch_finish_lap(c, watch, thread);
		tw_watch_part(watch, thread)->outcome = outcome;
	}
	local_irq_restore(flags);
	return outcome == TW_LAP_MEASURED;
}

long tw_watch_depth(struct tw_context *c, const char *name)
{
	struct tw_watch *watch = tw_watch_find(c, name, false);
	struct tw_watch_thread *part;
	unsigned long flags;

	if (!watch)
		return 0;
	local_irq_save(flags);
	part = tw_watch_part(watch, tw_thread_current(false));
	local_irq_restore(flags);
	return part ? part->depth : 0;
}

/* The current thread's last measurement, or NULL. */
static const struct tw_lap *tw_watch_last_lap(const struct tw_watch *watch)
{
	struct tw_watch_thread *part = tw_watch_part(watch, tw_thread_current(false));

	return part && part->outcome == TW_LAP_MEASURED ? tw_watch_lap(watch, part, 0) : NULL;
}

/*
 * A call that was under way when the script started has a stop and no start. That is no fault of
 * the script's, and there is no count to give, so the handler's run ends there and is counted.
 */
static u64 tw_watch_elapsed(struct tw_context *c, struct tw_watch *watch, unsigned int event,
			    bool net)
{
	struct tw_watch_thread *part = tw_watch_part(watch, tw_thread_current(false));
	const struct tw_lap *last = tw_watch_last_lap(watch);

	if (last)
		return last->events[event].count - (net ? last->events[event].cost : 0);
	tw_error(c, "watch '%s' has no finished measurement in this thread", watch->site->name);
	if (part && part->outcome != TW_LAP_NONE && !tw_cpu_of(c)->may_sleep) {
		atomic_long_inc(part->outcome == TW_LAP_MOVED ? &watch->moved : &watch->unstarted);
		tw_cpu_of(c)->abandoned = true;
	}
	return 0;
}

static u64 tw_watch_running(struct tw_context *c, const struct tw_watch *watch, unsigned int event)
{
	struct tw_thread *thread = watch->site->per_cpu ? NULL : tw_watch_need_thread(c);

	return thread || watch->site->per_cpu ? tw_watch_read(c, watch, thread, event) : 0;
}

static u64 tw_watch_running_net(struct tw_context *c, const struct tw_watch *watch,
				unsigned int event)
{
	struct tw_thread *thread = tw_watch_need_thread(c);
	struct tw_reading now;

	if (!thread)
		return 0;
	if (!tw_watch_part(watch, thread)->reads_net)
		tw_watch_hold_meter(c, thread);
	tw_watch_part(watch, thread)->reads_net = true;
	now = tw_watch_read_with_cost(c, watch, thread, event);
	return now.count - now.cost;
}

static u64 tw_watch_combine(struct tw_context *c, const struct tw_watch *watch, unsigned int event,
			    enum tw_watch_figure figure)
{
	u64 minimum = U64_MAX, total = 0, maximum = 0;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct tw_watch_summary *summary = &watch->summaries[cpu];

		if (!READ_ONCE(summary->calls))
			continue;
		minimum = min(minimum, summary->events[event].minimum);
		maximum = max(maximum, summary->events[event].maximum);
		total += figure == TW_WATCH_NET_TOTAL ? summary->events[event].net_total :
							summary->events[event].total;
	}
	if (figure == TW_WATCH_TOTAL || figure == TW_WATCH_NET_TOTAL)
		return total;
	if (minimum > maximum)
		tw_error(c, "watch '%s' has measured nothing", watch->site->name);
	return figure == TW_WATCH_MINIMUM ? minimum : maximum;
}

static u64 tw_watch_count_calls(const struct tw_watch *watch)
{
	unsigned int cpu;
	u64 calls = 0;

	for_each_possible_cpu(cpu)
		calls += READ_ONCE(watch->summaries[cpu].calls);
	return calls;
}

static u64 tw_watch_cost(struct tw_context *c, const struct tw_watch *watch, unsigned int event)
{
	const struct tw_hook_cost *least = &tw_hook_costs[TW_HOOK_TRACEPOINT];
	const struct tw_lap *last = tw_watch_last_lap(watch);
	u64 calls = last ? 0 : tw_watch_count_calls(watch), net;

	if (last)
		return last->events[event].cost;
	if (!calls)
		return least->before[watch->counters[event]] + least->after[watch->counters[event]];
	net = tw_watch_combine(c, watch, event, TW_WATCH_NET_TOTAL);
	return (max(tw_watch_combine(c, watch, event, TW_WATCH_TOTAL), net) - net) / calls;
}

static u64 tw_watch_compute(struct tw_context *c, struct tw_watch *watch, unsigned int event,
			    enum tw_watch_figure figure)
{
	unsigned long flags;
	u64 value;

	local_irq_save(flags);
	if (figure == TW_WATCH_RUNNING)
		value = tw_watch_running(c, watch, event);
	else if (figure == TW_WATCH_ELAPSED || figure == TW_WATCH_NET)
		value = tw_watch_elapsed(c, watch, event, figure == TW_WATCH_NET);
	else if (figure == TW_WATCH_COST)
		value = tw_watch_cost(c, watch, event);
	else if (figure == TW_WATCH_RUNNING_NET)
		value = tw_watch_running_net(c, watch, event);
	else if (figure == TW_WATCH_IS_COUNTED)
		value = !tw_thread_counts.counters[watch->counters[event]].is_lacking;
	else
		value = tw_watch_combine(c, watch, event, figure);
	local_irq_restore(flags);
	return value;
}

long tw_watch_figure(struct tw_context *c, const char *name, const char *event,
		     enum tw_watch_figure figure)
{
	struct tw_watch *watch = tw_watch_find(c, name, false);

	if (!watch)
		return 0;
	for (unsigned int i = 0; i < watch->event_count; i++)
		if (strcmp(watch->events[i], event) == 0)
			return tw_watch_compute(c, watch, i, figure);
	tw_error(c, "watch '%s' counts %s, not '%s'", name, watch->site->events, event);
	return 0;
}

long tw_watch_perf(struct tw_context *c, const char *name)
{
	struct tw_watch *counter = tw_watch_find(c, name, true);

	return counter ? tw_watch_compute(c, counter, 0, TW_WATCH_RUNNING) : 0;
}

long tw_watch_calls(struct tw_context *c, const char *name)
{
	const struct tw_watch *watch = tw_watch_find(c, name, false);

	return watch ? tw_watch_count_calls(watch) : 0;
}

const char *tw_watch_event(struct tw_context *c, const char *name, long index)
{
	const struct tw_watch *watch = tw_watch_find(c, name, false);

	return watch && index >= 0 && index < watch->event_count ? watch->events[index] : "";
}

const char *tw_watch_generic_event(struct tw_context *c, const char *name, long type, long config)
{
	const struct tw_watch *watch = tw_watch_find(c, name, false);

	for (unsigned int i = 0; watch && i < watch->event_count; i++) {
		const struct tw_counter *counter = &tw_thread_counts.counters[watch->counters[i]];

		if (counter->attr.type == type && counter->attr.config == config &&
		    !counter->is_lacking)
			return watch->events[i];
	}
	return "";
}

void tw_watch_spin(long rounds)
{
	tw_arch_spin(clamp(rounds, 1L, TW_WATCH_SPIN_MAX));
}
