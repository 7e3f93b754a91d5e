// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel has room for only about twenty hot-plug callbacks in all, so a tracepoint tells of a CPU
 * that is coming. A worker makes its context while it starts; a hit that comes first is counted.
 */
#include "cpus.h"

#include <linux/cpu.h>
#include <linux/workqueue.h>
#include <trace/events/cpuhp.h>

#include "compat/tracepoints.h"
#include "globals.h"
#include "source.h"
#include "state/reserve.h"
#include "tracepoint_hook.h"
#include "transport/flight.h"

/* Further CPUs have to search a row of statistics for their part. */
#define TW_SLOTS_FOR_LATER_CPUS 7U
#define TW_SKIPS_AT_LEAST 100L
#define TW_SKIPS_PER_CPU 25L

static struct {
	struct mutex *session_mutex; /* protects the rest, but for the masks */
	unsigned int ring_size, slots_given;
	bool is_following;
	struct cpumask unprepared, unannounced; /* of those that have come or gone */
} tw_hotplug;

static int tw_context_allocate(struct tw_cpu *cpu)
{
	size_t message_size = ALIGN(
		max_t(long, TW_STRING_ROOM, TW_MESSAGE_SIZE) + TW_TRAIL_TEXT_SIZE, TW_CACHE_LINE);
	char *memory = tw_alloc_on(cpu->node, 1,
				   message_size + TW_FORMAT_MEMORY_MAX + tw_script.frames_size,
				   "the handlers' local variables");

	if (!memory)
		return -ENOMEM;
	cpu->message = memory;
	cpu->scratch = memory + message_size;
	cpu->context.frames = cpu->scratch + TW_FORMAT_MEMORY_MAX;
	return tw_ring_init(&cpu->ring, tw_hotplug.ring_size, cpu->node) ?:
		       tw_globals_add_context(cpu);
}

static int tw_cpu_prepare(unsigned int number)
{
	struct tw_cpu *cpu = per_cpu_ptr(tw_cpus, number);
	struct tw_ring_header *session = tw_session_cpu.ring.header;
	int error;

	if (cpu->is_ready)
		return 0;
	cpu->node = max(cpu_to_node(number), 0);
	cpu->context.cpu = number;
	cpu->context.share = number * sizeof(struct tw_stat_share);
	cpu->context.slot = min_t(unsigned long, tw_hotplug.slots_given++, tw_state.slot_count);
	error = tw_context_allocate(cpu);
	if (error)
		return error;
	tw_flight_add_ring(&cpu->ring);
	if (tw_limits.max_skipped < 0)
		WRITE_ONCE(tw_state.max_skipped,
			   max(TW_SKIPS_AT_LEAST, TW_SKIPS_PER_CPU * tw_hotplug.slots_given));
	/* The first pairs with the gate, and the second with staprun. */
	smp_store_release(&cpu->is_ready, true);
	smp_store_release(&session->cpu_ring_count, tw_hotplug.slots_given);
	tw_reserve_review();
	return 0;
}

static int tw_cpus_prepare_online(void)
{
	unsigned int number;
	int error = 0;

	for_each_online_cpu(number)
		error = error ?: tw_cpu_prepare(number);
	return error;
}

int tw_cpus_set_up(unsigned int ring_size)
{
	unsigned int number;

	tw_hotplug.ring_size = ring_size;
	tw_state.max_skipped = tw_limits.max_skipped;
	tw_state.stack_limit = -max_t(long, THREAD_SIZE - tw_limits.min_stack, 1);
	tw_state.slot_count = min(num_possible_cpus(), num_online_cpus() + TW_SLOTS_FOR_LATER_CPUS);
	for_each_possible_cpu(number)
		per_cpu_ptr(tw_cpus, number)->busy = TW_CPU_ABSENT;
	tw_session_cpu.node = max(numa_node_id(), 0);
	tw_session_cpu.context.share = nr_cpu_ids * sizeof(struct tw_stat_share);
	tw_session_cpu.context.slot = tw_state.slot_count;
	return tw_globals_allocate()			    ?:
		       tw_context_allocate(&tw_session_cpu) ?:
							      tw_cpus_prepare_online();
}

static bool tw_cpus_still_matter(void)
{
	return tw_hotplug.is_following && !atomic_read(&tw_state.stop_wanted);
}

static void tw_cpus_prepare_coming(struct work_struct *work)
{
	unsigned int number;

	mutex_lock(tw_hotplug.session_mutex);
	for_each_possible_cpu(number)
		if (cpumask_test_and_clear_cpu(number, &tw_hotplug.unprepared) &&
		    tw_cpus_still_matter() && tw_cpu_prepare(number))
			tw_fail("cannot cover CPU %u, which has come online: %s", number,
				tw_state.refusal);
	mutex_unlock(tw_hotplug.session_mutex);
}

static void tw_cpu_announce(unsigned int number)
{
	for (size_t i = 0; i < tw_script.binding_count && tw_cpus_still_matter(); i++)
		if (tw_script.bindings[i].source->add_cpu &&
		    tw_script.bindings[i].source->add_cpu(number) && cpu_online(number))
			tw_fail("cannot cover CPU %u, which has come online: %s", number,
				tw_state.refusal);
}

static void tw_cpus_announce(struct work_struct *work)
{
	unsigned int number;

	mutex_lock(tw_hotplug.session_mutex);
	for_each_possible_cpu(number) {
		if (!cpumask_test_and_clear_cpu(number, &tw_hotplug.unannounced))
			continue;
		/* This waits for it to settle. The sources may need the lock themselves. */
		mutex_unlock(tw_hotplug.session_mutex);
		cpus_read_lock();
		cpus_read_unlock();
		mutex_lock(tw_hotplug.session_mutex);
		if (cpu_online(number))
			tw_cpu_announce(number);
	}
	mutex_unlock(tw_hotplug.session_mutex);
}

static DECLARE_WORK(tw_cpus_prepare_work, tw_cpus_prepare_coming);
static DECLARE_WORK(tw_cpus_announce_work, tw_cpus_announce);

/* At each step of a CPU's coming or going. The first is taken by another CPU, which can queue work. */
static void tw_cpu_changes(void *data, unsigned int number, int target, int step,
			   int (*callback)(unsigned int))
{
	if (number == raw_smp_processor_id())
		return;
	if (!cpumask_test_and_set_cpu(number, &tw_hotplug.unprepared))
		queue_work(system_highpri_wq, &tw_cpus_prepare_work);
	if (!cpumask_test_and_set_cpu(number, &tw_hotplug.unannounced))
		queue_work(system_highpri_wq, &tw_cpus_announce_work);
}

TW_CHECK_CALLBACK(cpuhp_enter, tw_cpu_changes)

static struct tw_tracepoint_hook tw_hotplug_hook = { .name = "cpuhp_enter",
						     .callback = tw_cpu_changes };

int tw_cpus_follow(struct mutex *session_mutex)
{
	bool is_needed = tw_hotplug.slots_given < num_possible_cpus();
	int error;

	for (size_t i = 0; i < tw_script.binding_count; i++)
		is_needed |= !!tw_script.bindings[i].source->add_cpu;
	if (!is_needed)
		return 0;
	tw_hotplug.session_mutex = session_mutex;
	tw_hotplug.is_following = true;
	error = tw_tracepoint_hook_require(&tw_hotplug_hook);
	if (error)
		return error;
	/* A CPU that had begun to come is online after this. */
	cpus_read_lock();
	cpus_read_unlock();
	return tw_cpus_prepare_online();
}

void tw_cpus_stop_following(void)
{
	tw_hotplug.is_following = false;
	tw_tracepoint_hook_detach(&tw_hotplug_hook);
}

void tw_cpus_release(void)
{
	unsigned int number;

	if (tw_hotplug.session_mutex)
		tracepoint_synchronize_unregister();
	cancel_work_sync(&tw_cpus_prepare_work);
	cancel_work_sync(&tw_cpus_announce_work);
	for_each_possible_cpu(number)
		tw_ring_deinit(&per_cpu_ptr(tw_cpus, number)->ring);
	tw_ring_deinit(&tw_session_cpu.ring);
}
