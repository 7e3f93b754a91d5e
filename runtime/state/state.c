// SPDX-License-Identifier: GPL-2.0-or-later
#include "state.h"

struct tw_cpu __percpu *tw_cpus;
struct tw_cpu tw_session_cpu = { .may_sleep = true };
struct tw_environment tw_environment;

static void tw_wake_now(struct irq_work *work)
{
	wake_up_interruptible_all(&tw_state.wake_queue);
}

struct tw_state tw_state = {
	.gate = ATOMIC_INIT(TW_GATE_CLOSED),
	.wake_work.func = tw_wake_now,
	.wake_queue = __WAIT_QUEUE_HEAD_INITIALIZER(tw_state.wake_queue),
};

void tw_wake_staprun(void)
{
	irq_work_queue(&tw_state.wake_work);
}

void tw_exit(void)
{
	/* The order pairs with tw_gate_open_for_early_events(). */
	bool first = !atomic_xchg(&tw_state.stop_wanted, 1);

	atomic_or(TW_GATE_CLOSED, &tw_state.gate);
	if (first)
		tw_wake_staprun();
}

void tw_fail(const char *format, ...)
{
	va_list args;

	atomic_long_inc(&tw_state.errors);
	if (!atomic_xchg(&tw_state.failed, 1)) {
		va_start(args, format);
		vsnprintf(tw_state.failure, sizeof(tw_state.failure), format, args);
		va_end(args);
	}
	tw_exit();
}

int tw_refuse(int error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(tw_state.refusal, sizeof(tw_state.refusal), format, args);
	va_end(args);
	return error;
}
