// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A handler may hold the very locks that sending a signal takes, so an interrupt on the same CPU
 * sends it. Each CPU's request is touched only by that CPU, with interrupts off.
 */
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "raise.h"

struct tw_raise_request {
	struct irq_work work;
	struct pid *thread; /* NULL: the request is free */
	u64 signals;
};

static void tw_raise_now(struct irq_work *work)
{
	struct tw_raise_request *request = container_of(work, struct tw_raise_request, work);
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(request->thread, PIDTYPE_PID);
	for (; task && request->signals; request->signals &= request->signals - 1)
		send_sig((int)__ffs64(request->signals) + 1, task, 1);
	rcu_read_unlock();
	put_pid(request->thread);
	request->signals = 0;
	request->thread = NULL;
	/* Unloading waits for a grace period, and so for this interrupt to end. */
	module_put(THIS_MODULE);
}

/* The loader applies no relocation to per-CPU data, so the work is set up on use. */
static DEFINE_PER_CPU(struct tw_raise_request, tw_raise_requests);

void tw_raise(struct tw_context *c, long signal)
{
	struct tw_raise_request *request;
	unsigned long flags;

	if (signal < 1 || signal > 64) {
		tw_error(c, "there is no signal %ld", signal);
		return;
	}
	if (in_nmi() || !current->mm) {
		tw_error(c, "raise() needs a user thread, outside a non-maskable interrupt");
		return;
	}
	local_irq_save(flags);
	request = this_cpu_ptr(&tw_raise_requests);
	if (!request->thread && try_module_get(THIS_MODULE)) {
		request->thread = get_pid(task_pid(current));
		request->work = IRQ_WORK_INIT_HARD(tw_raise_now);
		irq_work_queue(&request->work);
	}
	if (request->thread == task_pid(current))
		request->signals |= 1ULL << (signal - 1);
	else
		tw_error(c, "raise() is still busy with another thread's signal");
	local_irq_restore(flags);
}

void tw_panic(const char *message)
{
	panic("%s", message);
}
