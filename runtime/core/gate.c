// SPDX-License-Identifier: GPL-2.0-or-later
/* The gate's slow paths. Those that are given a CPU's state run with interrupts off. */
#include "gate.h"

#include <linux/rcupdate.h>
#include <linux/smp.h>

#include "arming.h"
#include "budget.h"
#include "compat/tasks.h"
#include "gate_scope.h"
#include "globals.h"
#include "state/reserve.h"

bool tw_fire(const struct tw_probe *probes, struct pt_regs *regs, const unsigned long *args,
	     void *saved)
{
	return tw_gate_fire(probes, regs, args, saved);
}

bool tw_fire_patiently(const struct tw_probe *probes, struct tw_event event)
{
	struct tw_attempt attempt = { .probes = probes };

	event.attempt = &attempt;
	while (tw_gate_fire_event(attempt.probes, &event)) {
		if (!attempt.wanted)
			return true;
		tw_attempt_fetch(&attempt);
	}
	return false;
}

bool tw_fire_early(const struct tw_probe *probes, struct pt_regs *regs, const unsigned long *args)
{
	return tw_gate_fire_event(
		probes, &(struct tw_event){ .regs = regs, .args = args, .is_early = true });
}

bool tw_fire_unscoped(const struct tw_probe *probes, const unsigned long *args)
{
	bool fired = tw_gate_fire_event(
		probes, &(struct tw_event){ .args = args, .is_unscoped = true, .is_early = true });

	if (fired)
		tw_arming_review();
	return fired;
}

void tw_gate_skip(struct tw_cpu *cpu, enum tw_skip reason)
{
	cpu->skipped[reason]++;
	/* These two come from where the probes are, not from a host in trouble. */
	if (reason == TW_SKIP_REENTRANT || reason == TW_SKIP_IDLE)
		return;
	if (atomic_long_inc_return(&tw_state.serious_skips) == tw_state.max_skipped + 1 &&
	    !tw_script.suppress_errors)
		tw_fail("more than MAXSKIPPED (%ld) probe hits were skipped; raise it with -DMAXSKIPPED",
			tw_state.max_skipped);
}

static bool tw_gate_admit_slowly(struct tw_cpu *cpu, bool is_unscoped, bool is_early)
{
	int barred = is_early ? TW_GATE_CLOSED : TW_GATE_CLOSED | TW_GATE_EARLY_ONLY;
	bool admitted = false;

	if (atomic_read_acquire(&tw_state.gate) & barred)
		return false;
	if (cpu->busy == TW_CPU_BUSY) {
		tw_gate_skip(cpu, TW_SKIP_REENTRANT);
		return false;
	}
	if (cpu->busy == TW_CPU_ABSENT && !smp_load_acquire(&cpu->is_ready)) {
		tw_gate_skip(cpu, TW_SKIP_IDLE);
		return false;
	}
	WRITE_ONCE(cpu->busy, TW_CPU_BUSY);
	barrier();
	if (!rcu_is_watching())
		tw_gate_skip(cpu, TW_SKIP_IDLE);
	else if (!tw_stack_has_room(cpu))
		tw_gate_skip(cpu, TW_SKIP_STACK);
	else
		admitted = is_unscoped || tw_gate_scope_includes_current();
	barrier();
	WRITE_ONCE(cpu->busy, admitted ? TW_CPU_BUSY : TW_CPU_FREE);
	return admitted;
}

void tw_gate_run(struct tw_cpu *cpu, const struct tw_probe *probe)
{
	cpu->until_timed -= tw_probe_weight(probe);
	if (likely(cpu->until_timed >= 0))
		probe->handler(&cpu->context);
	else
		tw_overload_run_timed(cpu, probe);
}

noinline void tw_gate_finish_run(struct tw_cpu *cpu)
{
	if (unlikely(cpu->context.last_error))
		tw_gate_report_error(cpu);
	if (cpu->context.out)
		tw_output_commit(cpu);
}

static __always_inline void tw_gate_run_site(struct tw_cpu *cpu, const struct tw_probe *probe,
					     struct tw_attempt *attempt)
{
	for (;; probe++) {
		cpu->context.probe = probe;
		if (!attempt || !(probe->flags & TW_PROBE_READS_USER))
			tw_gate_run(cpu, probe);
		else if (!tw_attempt_run(cpu, attempt))
			break;
		if (cpu->context.last_error || cpu->context.out)
			tw_gate_finish_run(cpu);
		if (likely(probe->flags & TW_PROBE_LAST) || atomic_read(&tw_state.stop_wanted))
			break;
	}
}

noinline void tw_gate_run_site_slowly(struct tw_cpu *cpu)
{
	cpu->until_timed += cpu->context.probe->weight;
	tw_gate_run_site(cpu, cpu->context.probe, NULL);
}

static __always_inline bool tw_gate_pass(const struct tw_probe *probes, struct tw_event event,
					 unsigned long flags)
{
	struct tw_cpu *cpu = this_cpu_ptr(tw_cpus);
	bool admitted = tw_gate_is_clear(cpu, current) ||
			tw_gate_admit_slowly(cpu, event.is_unscoped, event.is_early);

	if (admitted) {
		tw_gate_enter(cpu, current, probes, event.regs, event.args);
		cpu->context.saved = event.saved;
		tw_gate_run_site(cpu, probes, event.attempt);
		tw_gate_vacate(cpu, TW_CPU_FREE);
	}
	local_irq_restore(flags);
	return admitted;
}

noinline bool tw_gate_fire_if_admitted(const struct tw_probe *probes, struct pt_regs *regs,
				       const unsigned long *args, void *saved, unsigned long flags)
{
	return tw_gate_pass(probes, (struct tw_event){ .regs = regs, .args = args, .saved = saved },
			    flags);
}

bool tw_gate_fire_event(const struct tw_probe *probes, const struct tw_event *event)
{
	unsigned long flags;

	local_irq_save(flags);
	return tw_gate_pass(probes, *event, flags);
}

void tw_gate_abandon(struct tw_cpu *cpu, const char *reason)
{
	cpu->abandoned = true;
	cpu->context.last_error = reason;
}

void tw_gate_abandon_for_lock(struct tw_cpu *cpu)
{
	tw_gate_skip(cpu, TW_SKIP_LOCK);
	tw_gate_abandon(cpu, "lock timeout");
}

void tw_gate_report_error(struct tw_cpu *cpu)
{
	struct tw_context *c = &cpu->context;

	if (cpu->abandoned) {
		cpu->abandoned = false;
		tw_output_discard(cpu);
	} else if (tw_script.suppress_errors) {
		atomic_long_inc(&tw_state.suppressed_errors);
	} else if (!cpu->may_sleep && atomic_long_read(&tw_state.errors) >= tw_limits.max_errors) {
		/* Kept apart from the ring, which may be full. */
		tw_fail("%s%s in probe %s", c->last_error, tw_error_trail(cpu), c->probe->name);
	} else {
		tw_output_printf(c, TW_RECORD_ERROR, "%s%s in probe %s", c->last_error,
				 tw_error_trail(cpu), c->probe->name);
		if (atomic_long_inc_return(&tw_state.errors) > tw_limits.max_errors) {
			atomic_set(&tw_state.failed, 1);
			tw_exit();
		}
	}
	c->last_error = NULL;
	cpu->trail_length = 0;
}

bool tw_gate_run_in_session(const struct tw_probe *probe)
{
	struct tw_context *c = &tw_session_cpu.context;
	long errors = atomic_long_read(&tw_state.errors);

	tw_pin_to_cpu();
	c->cpu = raw_smp_processor_id();
	c->task = current;
	c->probe = probe;
	tw_budget_begin_in_session(tw_globals_count_rows());
	probe->handler(c);
	tw_gate_finish_run(&tw_session_cpu);
	tw_unpin();
	return atomic_long_read(&tw_state.errors) == errors || !atomic_read(&tw_state.failed);
}

void *tw_gate_take_memory(size_t size)
{
	unsigned long flags;
	void *memory = NULL;
	struct tw_cpu *cpu;
	int was_busy;

	local_irq_save(flags);
	cpu = this_cpu_ptr(tw_cpus);
	was_busy = tw_gate_occupy(cpu);
	if (was_busy != TW_CPU_BUSY)
		memory = tw_reserve_take(cpu, size, TW_SHARED);
	tw_gate_vacate(cpu, was_busy);
	local_irq_restore(flags);
	return memory;
}

void tw_gate_open_for_early_events(void)
{
	atomic_or(TW_GATE_EARLY_ONLY, &tw_state.gate);
	/* Handlers read the gate with no barrier, and must see what the begin probes stored. */
	kick_all_cpus_sync();
	/* Fully ordered, so that no exit() is overlooked. */
	atomic_fetch_andnot(TW_GATE_CLOSED, &tw_state.gate);
	if (atomic_read(&tw_state.stop_wanted))
		tw_gate_close();
}

void tw_gate_open(void)
{
	atomic_fetch_andnot(TW_GATE_EARLY_ONLY, &tw_state.gate);
}

void tw_gate_close(void)
{
	atomic_fetch_or(TW_GATE_CLOSED, &tw_state.gate);
}
