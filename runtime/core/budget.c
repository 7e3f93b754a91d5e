// SPDX-License-Identifier: GPL-2.0-or-later
#include "budget.h"

#include <linux/sched/signal.h>

#include "gate.h"
#include "overload.h"

/* With what is not counted, the default limit keeps a run under 50 million instructions. */
#define TW_STEPS_PER_ACTION 36000
#define TW_ACTIONS_DEFAULT 1000L
#define TW_STEPS_OF_A_SLOW_RUN 16384

/* A probe that can be preempted gets this many times the work for a statement, and more for each row it may report. */
#define TW_SESSION_WORK_FACTOR 16
#define TW_STEPS_PER_ROW 16384
#define TW_ROWS_AT_FULL_RATE 100000UL
#define TW_LOWER_RATE_DIVISOR 20

#define TW_ACTIONS_BETWEEN_PAUSES 1024L
/* A short report is finished, even for someone who presses Ctrl-C twice. */
#define TW_REPORT_PATIENCE (HZ / 2)

#define TW_STOP_SIGNALS (sigmask(SIGINT) | sigmask(SIGTERM) | sigmask(SIGHUP))

/* Of the probe that is running in the session's context. */
static struct {
	long actions_left, step_limit;
	long highest_thread;
	unsigned long started_at;
	unsigned long overlooked_signals;
} tw_session_budget;

static unsigned long tw_pending_stop_signals(void)
{
	return READ_ONCE(current->signal->shared_pending.signal.sig[0]) & TW_STOP_SIGNALS;
}

bool tw_user_wants_to_stop(void)
{
	return tw_pending_stop_signals() & ~tw_session_budget.overlooked_signals;
}

void tw_budget_overlook_signals(void)
{
	tw_session_budget.overlooked_signals = tw_pending_stop_signals();
}

static long tw_saturated(size_t amount)
{
	return min_t(size_t, amount, LONG_MAX / 2);
}

static long tw_steps_for(long actions)
{
	return tw_saturated(tw_limits.work_is_unlimited ? SIZE_MAX :
							  size_mul(actions, TW_STEPS_PER_ACTION));
}

/* With interrupts off. */
static long tw_step_limit(void)
{
	return tw_steps_for(max(tw_limits.max_actions, TW_ACTIONS_DEFAULT));
}

/* A limit that the user has lowered holds for the steps too. */
static long tw_session_step_limit(unsigned long rows)
{
	long steps = tw_steps_for(tw_limits.max_session_actions);

	if (!tw_limits.rows_earn_actions && tw_limits.max_session_actions < 10 * TW_ACTIONS_DEFAULT)
		return steps;
	return tw_saturated(size_add(size_mul(steps, TW_SESSION_WORK_FACTOR),
				     size_mul(rows, TW_STEPS_PER_ROW)));
}

void tw_budget_begin_in_session(unsigned long rows)
{
	unsigned long first = min(rows, TW_ROWS_AT_FULL_RATE);
	size_t earned = size_mul(first + (rows - first) / TW_LOWER_RATE_DIVISOR,
				 tw_limits.rows_earn_actions ? tw_limits.max_actions : 0);

	tw_session_cpu.timed_runs++;
	tw_session_cpu.context.actions = 0;
	tw_session_budget.actions_left =
		tw_saturated(size_add(tw_limits.max_session_actions, earned));
	tw_session_budget.step_limit = tw_session_step_limit(rows);
	tw_session_budget.highest_thread = 0;
	tw_session_budget.started_at = jiffies;
}

void tw_budget_reach_thread(long tid)
{
	if (tid <= tw_session_budget.highest_thread || !tw_limits.rows_earn_actions)
		return;
	tw_session_budget.highest_thread = tid;
	tw_session_budget.actions_left =
		tw_saturated(size_add(tw_session_budget.actions_left, tw_limits.max_actions));
	tw_session_budget.step_limit = tw_saturated(tw_session_budget.step_limit + tw_step_limit());
}

/* No two runs of a context agree in both of these, so the gate need not reset anything. */
static u64 tw_run_name(const struct tw_cpu *cpu)
{
	return cpu->timed_runs << 8 | (u8)cpu->until_timed;
}

static struct tw_budget *tw_budget_of(struct tw_cpu *cpu)
{
	struct tw_budget *budget = &cpu->budget;

	if (budget->run != tw_run_name(cpu) && !budget->carries_over)
		*budget = (struct tw_budget){};
	budget->run = tw_run_name(cpu);
	return budget;
}

static void tw_budget_note_slow_run(struct tw_cpu *cpu)
{
	tw_overload_beware(cpu);
	cpu->budget.run = tw_run_name(cpu);
}

/* After a catch, its next statement fails too. */
static bool tw_budget_end_run(struct tw_cpu *cpu)
{
	if (cpu->may_sleep)
		tw_session_budget.actions_left = 0;
	cpu->context.actions = -1;
	return false;
}

/* In the session's context. Returns false if the user has had enough. */
static bool tw_budget_pause(struct tw_cpu *cpu)
{
	if (tw_may_wait(cpu))
		cond_resched();
	if (!fatal_signal_pending(current) &&
	    !(time_after(jiffies, tw_session_budget.started_at + TW_REPORT_PATIENCE) &&
	      tw_user_wants_to_stop()))
		return true;
	tw_error(&cpu->context, "interrupted by a signal");
	return tw_budget_end_run(cpu);
}

static const char *tw_limit_name(const struct tw_cpu *cpu)
{
	return cpu->may_sleep ? "MAXACTION_INTERRUPTIBLE" : "MAXACTION";
}

bool tw_more_actions(struct tw_context *c)
{
	struct tw_cpu *cpu = tw_cpu_of(c);
	long more = min(tw_session_budget.actions_left, TW_ACTIONS_BETWEEN_PAUSES);

	if (cpu->may_sleep && !tw_budget_pause(cpu))
		return false;
	if (cpu->may_sleep && more) {
		tw_session_budget.actions_left -= more;
		c->actions += more;
		return true;
	}
	tw_error(c, "MAXACTION exceeded");
	tw_advise(c, " (raise it with -D%s)", tw_limit_name(cpu));
	return false;
}

/* Working and waiting share the run's time: half of one leaves half of the other. */
static bool tw_budget_has_time(const struct tw_budget *budget)
{
	return (unsigned __int128)budget->steps * tw_limits.lock_wait_us +
		       (unsigned __int128)budget->waited_us * tw_step_limit() <
	       (unsigned __int128)tw_step_limit() * tw_limits.lock_wait_us;
}

bool tw_budget_wait(struct tw_cpu *cpu)
{
	struct tw_budget *budget = tw_budget_of(cpu);

	tw_budget_note_slow_run(cpu);
	if (!tw_budget_has_time(budget))
		return false;
	budget->waited_us++;
	return true;
}

bool tw_charge_always(struct tw_context *c, unsigned long steps)
{
	struct tw_cpu *cpu = tw_cpu_of(c);
	struct tw_budget *budget = tw_budget_of(cpu);

	budget->steps += steps;
	if (likely(budget->steps < TW_STEPS_OF_A_SLOW_RUN))
		return true;
	if (budget->steps > (cpu->may_sleep ? tw_session_budget.step_limit : tw_step_limit())) {
		tw_error(c, "MAXACTION exceeded");
		tw_advise(c, " (by long operations, such as sorts; raise it with -D%s)",
			  tw_limit_name(cpu));
		return tw_budget_end_run(cpu);
	}
	if (cpu->may_sleep)
		return tw_budget_pause(cpu);
	tw_budget_note_slow_run(cpu);
	if (!budget->waited_us || tw_budget_has_time(budget))
		return true;
	/* It would have had the time, but for another CPU. */
	tw_gate_abandon_for_lock(cpu);
	return tw_budget_end_run(cpu);
}
