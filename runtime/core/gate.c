// SPDX-License-Identifier: GPL-2.0-or-later
/* The gate's slow paths. Those that are given a CPU's state run with interrupts off. */
#include "gate.h"

#include <linux/rcupdate.h>
#include <linux/timex.h>

#include "arming.h"
#include "compat/tasks.h"
#include "gate_scope.h"

bool tw_fire(const struct tw_probe *probes, struct pt_regs *regs, const unsigned long *args,
	     void *saved)
{
	return tw_gate_fire(probes,
			    (struct tw_event){ .regs = regs, .args = args, .saved = saved });
}

bool tw_fire_patiently(const struct tw_probe *probes, struct tw_event event)
{
	struct tw_attempt attempt = { .probes = probes };

	event.attempt = &attempt;
	while (tw_gate_fire(attempt.probes, event)) {
		if (!attempt.wanted)
			return true;
		tw_attempt_fetch(&attempt);
	}
	return false;
}

bool tw_fire_early(const struct tw_probe *probes, struct pt_regs *regs, const unsigned long *args)
{
	return tw_gate_fire(probes,
			    (struct tw_event){ .regs = regs, .args = args, .is_early = true });
}

bool tw_fire_unscoped(const struct tw_probe *probes, const unsigned long *args)
{
	bool fired = tw_gate_fire(
		probes, (struct tw_event){ .args = args, .is_unscoped = true, .is_early = true });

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
	if (atomic_long_inc_return(&tw_state.serious_skips) == tw_limits.max_skipped + 1 &&
	    !tw_script.suppress_errors)
		tw_fail("more than MAXSKIPPED (%ld) probe hits were skipped; raise it with -DMAXSKIPPED",
			tw_limits.max_skipped);
}

bool tw_gate_admit_slowly(struct tw_cpu *cpu, bool is_unscoped, bool is_early)
{
	int barred = is_early ? TW_GATE_CLOSED : TW_GATE_CLOSED | TW_GATE_EARLY_ONLY;
	bool admitted = false;

	if (atomic_read_acquire(&tw_state.gate) & barred)
		return false;
	if (cpu->busy) {
		tw_gate_skip(cpu, TW_SKIP_REENTRANT);
		return false;
	}
	WRITE_ONCE(cpu->busy, 1);
	barrier();
	if (!rcu_is_watching())
		tw_gate_skip(cpu, TW_SKIP_IDLE);
	else if (tw_gate_stack_is_low(current))
		tw_gate_skip(cpu, TW_SKIP_STACK);
	else
		admitted = is_unscoped || tw_gate_scope_includes_current();
	barrier();
	WRITE_ONCE(cpu->busy, admitted);
	return admitted;
}

/* The overload guard. A timed run stands for the untimed ones before it. */
void tw_gate_run_timed(struct tw_cpu *cpu, const struct tw_probe *probe)
{
	u64 start = get_cycles(), end, spent;

	probe->handler(&cpu->context);
	end = get_cycles();
	cpu->until_timed = TW_WEIGHT_ALWAYS;
	if (!tw_limits.overload_threshold)
		return;
	spent = end - start;
	/* One run that a hypervisor or an NMI held up must not count many times over. */
	cpu->cycles_spent += spent + min_t(u64, spent, tw_limits.overload_interval >> 16) *
					     (TW_WEIGHT_ALWAYS / probe->weight - 1);
	if (end - cpu->cycles_since < tw_limits.overload_interval)
		return;
	if (cpu->cycles_since &&
	    cpu->cycles_spent / ((end - cpu->cycles_since) / max(tw_limits.overload_interval, 1L)) >
		    tw_limits.overload_threshold)
		tw_fail("probe overhead exceeded STP_OVERLOAD_THRESHOLD (%ld of %ld cycles); raise it with -DSTP_OVERLOAD_THRESHOLD, or use -DSTP_NO_OVERLOAD",
			tw_limits.overload_threshold, tw_limits.overload_interval);
	cpu->cycles_since = end;
	cpu->cycles_spent = 0;
}

void tw_gate_report_error(struct tw_cpu *cpu)
{
	struct tw_context *c = &cpu->context;
	const char *preposition = c->where ? "at" : "in probe",
		   *place = c->where ?: c->probe->point;

	if (cpu->abandoned) {
		cpu->abandoned = false;
		tw_output_discard(cpu);
	} else if (tw_script.suppress_errors) {
		atomic_long_inc(&tw_state.suppressed_errors);
	} else if (!cpu->may_sleep && atomic_long_read(&tw_state.errors) >= tw_limits.max_errors) {
		/* Kept apart from the ring, which may be full. */
		tw_fail("%s %s %s", c->last_error, preposition, place);
	} else {
		tw_output_printf(c, TW_RECORD_ERROR, "%s %s %s", c->last_error, preposition, place);
		if (atomic_long_inc_return(&tw_state.errors) > tw_limits.max_errors) {
			atomic_set(&tw_state.failed, 1);
			tw_exit();
		}
	}
	c->last_error = NULL;
	c->where = NULL;
}

bool tw_gate_run_in_session(const struct tw_probe *probe)
{
	struct tw_context *c = &tw_session_cpu.context;
	long errors = atomic_long_read(&tw_state.errors);

	tw_pin_to_cpu();
	c->cpu = raw_smp_processor_id();
	c->task = current;
	c->probe = probe;
	probe->handler(c);
	tw_gate_finish_run(&tw_session_cpu);
	tw_unpin();
	return atomic_long_read(&tw_state.errors) == errors || !atomic_read(&tw_state.failed);
}

void tw_gate_open_for_early_events(void)
{
	atomic_or(TW_GATE_EARLY_ONLY, &tw_state.gate);
	/* Fully ordered: handlers see what the begin probes stored, and no exit() is overlooked. */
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
