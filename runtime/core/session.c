// SPDX-License-Identifier: GPL-2.0-or-later
#include "session.h"

#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>

#include "budget.h"
#include "compat/pages.h"
#include "cpus.h"
#include "gate_scope.h"
#include "globals.h"
#include "map_tables.h"
#include "phase.h"
#include "shared/counter_code.h"
#include "source.h"
#include "state/reserve.h"
#include "transport/flight.h"
#include "user_requests.h"

#define TW_ATTACH_PATIENCE (3 * HZ)

enum tw_stage { TW_STAGE_LOADED, TW_STAGE_READY, TW_STAGE_RUNNING, TW_STAGE_OVER };

static DEFINE_MUTEX(tw_session_mutex);
static enum tw_stage tw_stage;
static bool tw_rings_ready;
static size_t tw_attached_count;
static unsigned long tw_attaching_since;

/* Takes the mutex, and says whether the session is at @stage. */
static int tw_session_enter(enum tw_stage stage)
{
	mutex_lock(&tw_session_mutex);
	tw_state.refusal[0] = '\0';
	if (tw_stage != stage)
		return tw_refuse(-EBUSY, "the session is not at the stage for this request");
	return 0;
}

static int tw_session_leave(int error)
{
	mutex_unlock(&tw_session_mutex);
	return error;
}

int tw_session_setup(struct tw_setup *setup)
{
	int error = tw_session_enter(TW_STAGE_LOADED);

	if (error)
		return tw_session_leave(error);
	if (!is_power_of_2(setup->ring_size) || setup->ring_size < TW_RING_MIN ||
	    setup->ring_size > TW_RING_MAX)
		return tw_session_leave(
			tw_refuse(-EINVAL, "%u is not a valid buffer size", setup->ring_size));
	setup->ring_count = nr_cpu_ids + 1;
	tw_state.has_unaccepted_pages = tw_host_has_unaccepted_pages();
	tw_environment.target = setup->target;
	tw_environment.staprun_pid = current->tgid;
	tw_environment.timezone_offset = setup->timezone_offset;
	memcpy(tw_environment.timezone_name, setup->timezone_name,
	       sizeof(setup->timezone_name) - 1);
	error = tw_cpus_set_up(setup->ring_size);
	tw_stage = error ? TW_STAGE_OVER : TW_STAGE_READY;
	/* Pairs with tw_session_ring(). */
	smp_store_release(&tw_rings_ready, !error);
	return tw_session_leave(error);
}

struct tw_ring *tw_session_ring(unsigned long number)
{
	if (!smp_load_acquire(&tw_rings_ready) || number > nr_cpu_ids)
		return NULL;
	if (number == nr_cpu_ids)
		return &tw_session_cpu.ring;
	if (!cpu_possible(number) || !smp_load_acquire(&per_cpu_ptr(tw_cpus, number)->is_ready))
		return NULL;
	return &per_cpu_ptr(tw_cpus, number)->ring;
}

int tw_session_assign(const struct tw_assignment *assignment)
{
	int error = tw_session_enter(TW_STAGE_READY);

	if (!error)
		error = tw_globals_assign(assignment);
	return tw_session_leave(error);
}

int tw_session_scope(const struct tw_scope *scope)
{
	int error = tw_session_enter(TW_STAGE_READY);

	if (!error)
		error = tw_gate_scope_set(scope);
	return tw_session_leave(error);
}

long tw_session_set_counters_up(unsigned int request, unsigned long argument)
{
	long result = tw_session_enter(TW_STAGE_READY);

	if (!result)
		result = request == TW_IOC_COUNTER_CODES ?
				 tw_counters_take_codes((const char __user *)argument) :
				 tw_watches_prepare(argument);
	tw_session_leave(0);
	return result;
}

/* Close, detach, wait: after this no handler runs, and none can start. */
static void tw_session_detach(void)
{
	unsigned int cpu;

	tw_gate_close();
	tw_arming_stop();
	tw_cpus_stop_following();
	while (tw_attached_count)
		tw_script.bindings[--tw_attached_count].source->detach();
	/* Handlers run with interrupts off, which RCU counts as a read-side section. */
	synchronize_rcu_expedited();
	tw_target_detach();
	tw_attempts_report();
	tw_globals_report();
	if (atomic_long_read(&tw_state.unsaved_stacks))
		tw_warn("%ld user stack(s) are empty: they were sampled as the thread entered or left the kernel",
			atomic_long_read(&tw_state.unsaved_stacks));
	tw_arming_release();
	tw_for_each_ready_cpu(cpu)
		per_cpu_ptr(tw_cpus, cpu)->ring.header->lost_at_end =
			per_cpu_ptr(tw_cpus, cpu)->ring.lost;
	tw_stage = TW_STAGE_OVER;
}

/* staprun acts on signals between requests. That is too late after a long wait. */
static bool tw_user_has_given_up(void)
{
	return fatal_signal_pending(current) ||
	       (time_after(jiffies, tw_attaching_since + TW_ATTACH_PATIENCE) &&
		tw_user_wants_to_stop());
}

int tw_site_registered(const struct tw_site *site, int error)
{
	if (error == -ENOMEM)
		return tw_refuse(error, "no memory for probe %s", site->probes->point);
	if (error)
		tw_warn("the kernel refused probe %s (error %d)", site->probes->point, error);
	return tw_user_has_given_up() ? tw_refuse(-EINTR, "interrupted while attaching probes") : 0;
}

int tw_session_start(void)
{
	int error = tw_session_enter(TW_STAGE_READY);

	if (error)
		return tw_session_leave(error);
	tw_attaching_since = jiffies;
	error = tw_cpus_follow(&tw_session_mutex) ?: tw_target_attach();
	while (!error && tw_attached_count < tw_script.binding_count) {
		const struct tw_binding *binding = &tw_script.bindings[tw_attached_count++];

		error = binding->source->attach(binding);
	}
	if (!error)
		error = tw_reserve_start();
	if (error) {
		tw_session_detach();
		return tw_session_leave(error);
	}
	tw_stage = TW_STAGE_RUNNING;
	tw_phase_run(TW_PHASE_BEGIN);
	if (atomic_read(&tw_state.stop_wanted))
		return tw_session_leave(0);
	tw_arming_start();
	tw_gate_open_for_early_events();
	for (size_t i = 0; i < tw_script.binding_count; i++)
		if (tw_script.bindings[i].source->announce)
			tw_script.bindings[i].source->announce();
	tw_gate_open();
	for (size_t i = 0; i < tw_script.binding_count; i++)
		if (tw_script.bindings[i].source->start)
			tw_script.bindings[i].source->start();
	return tw_session_leave(0);
}

int tw_session_stop(void)
{
	int error = tw_session_enter(TW_STAGE_RUNNING);

	if (error)
		return tw_session_leave(error);
	tw_session_detach();
	if (tw_state.failure[0])
		tw_output_notice(TW_RECORD_ERROR, tw_state.failure);
	tw_budget_overlook_signals();
	if (!atomic_read(&tw_state.failed))
		tw_phase_run(TW_PHASE_END);
	if (atomic_read(&tw_state.failed))
		tw_phase_run(TW_PHASE_ERROR);
	return tw_session_leave(0);
}

void tw_session_status(struct tw_status *status)
{
	unsigned int cpu;

	mutex_lock(&tw_session_mutex);
	*status = (struct tw_status){
		.errors = atomic_long_read(&tw_state.errors),
		.suppressed_errors = atomic_long_read(&tw_state.suppressed_errors),
		.lost_records = tw_session_cpu.ring.lost_total,
		.skipped[TW_SKIP_MISSED] = atomic_long_read(&tw_state.missed),
	};
	for_each_possible_cpu(cpu) {
		const struct tw_cpu *counted = per_cpu_ptr(tw_cpus, cpu);

		status->lost_records += READ_ONCE(counted->ring.lost_total);
		for (int reason = 0; reason < TW_SKIP_KINDS; reason++)
			status->skipped[reason] += READ_ONCE(counted->skipped[reason]);
	}
	strscpy(status->refusal, tw_state.refusal, sizeof(status->refusal));
	mutex_unlock(&tw_session_mutex);
}

int tw_session_hand_over(const struct tw_handover *handover)
{
	int error = tw_session_enter(TW_STAGE_RUNNING);

	/* Before the start too, so that all the output is kept for the next staprun. */
	if (tw_stage == TW_STAGE_READY) {
		tw_state.refusal[0] = '\0';
		error = 0;
	}
	if (!error)
		error = tw_flight_begin(handover);
	return tw_session_leave(error);
}

int tw_session_read_handover(struct tw_handover *handover)
{
	int error = tw_session_enter(TW_STAGE_RUNNING);

	if (!error)
		error = tw_flight_read_handover(handover);
	return tw_session_leave(error);
}

int tw_session_take_over(void)
{
	mutex_lock(&tw_session_mutex);
	tw_environment.staprun_pid = current->tgid;
	tw_flight_end();
	return tw_session_leave(0);
}

bool tw_session_abandon(void)
{
	bool running = !tw_session_enter(TW_STAGE_RUNNING);
	bool goes_on = running && tw_flight_take_off();

	if (running && !goes_on)
		tw_session_detach();
	tw_session_leave(0);
	return goes_on;
}

void __weak tw_finish_signals(void)
{
}

void tw_session_destroy(void)
{
	mutex_lock(&tw_session_mutex);
	tw_flight_end();
	mutex_unlock(&tw_session_mutex);
	tw_session_abandon();
	irq_work_sync(&tw_state.wake_work);
	tw_finish_signals();
	tw_watches_release();
	tw_user_release();
	tw_cpus_release();
	tw_reserve_stop();
	tw_map_tables_stop();
	tw_gate_scope_release();
	tw_alloc_release_all();
}
