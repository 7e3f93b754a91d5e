// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A handler may hold the very locks that sending a signal takes, so irq_work on the same CPU sends
 * it: from an interrupt, or on PREEMPT_RT from a thread. Each CPU's request is touched only by that
 * CPU, with interrupts off and the gate busy.
 */
#include "raise.h"

#include <linux/sched/signal.h>

#include "compat/irq_work.h"
#include "core/gate.h"
#include "core/session.h"

static void tw_raise_now(struct irq_work *work)
{
	struct tw_raise_request *request = container_of(work, struct tw_raise_request, work);
	struct task_struct *task;
	unsigned long flags;
	struct pid *thread;
	int was_busy;
	u64 signals;

	local_irq_save(flags);
	was_busy = tw_gate_occupy(this_cpu_ptr(tw_cpus));
	thread = xchg(&request->thread, NULL);
	signals = xchg(&request->signals, 0);
	tw_gate_vacate(this_cpu_ptr(tw_cpus), was_busy);
	local_irq_restore(flags);
	rcu_read_lock();
	task = pid_task(thread, PIDTYPE_PID);
	for (; task && signals; signals &= signals - 1)
		send_sig((int)__ffs64(signals) + 1, task, 1);
	rcu_read_unlock();
	put_pid(thread);
}

void tw_raise(struct tw_context *c, long signal)
{
	struct tw_raise_request *request;
	unsigned long flags;

	if (signal < 1 || signal > 64) {
		tw_error(c, "there is no signal %ld", signal);
		return;
	}
	if (!current->mm) {
		tw_error(c, "raise() needs a user thread");
		return;
	}
	local_irq_save(flags);
	request = &this_cpu_ptr(tw_cpus)->raise;
	if (!request->work.func)
		tw_irq_work_init(&request->work, tw_raise_now, false);
	if (!request->thread) {
		request->thread = get_pid(task_pid(current));
		irq_work_queue(&request->work);
	}
	if (request->thread == task_pid(current))
		request->signals |= 1ULL << (signal - 1);
	else
		tw_error(c, "raise() is still busy with another thread's signal");
	local_irq_restore(flags);
}

void tw_finish_signals(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(tw_cpus, cpu)->raise.work);
}

void tw_panic(const char *message)
{
	panic("%s", message);
}
