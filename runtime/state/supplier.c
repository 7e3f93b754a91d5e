// SPDX-License-Identifier: GPL-2.0-or-later
#include "supplier.h"

#include <linux/kthread.h>
#include <linux/sched.h>

#include "compat/irq_work.h"
#include "state.h"

static int tw_supplier_run(void *data)
{
	struct tw_supplier *supplier = data;

	for (;;) {
		set_current_state(TASK_INTERRUPTIBLE);
		if (kthread_should_stop())
			break;
		if (!atomic_xchg(&supplier->is_called, 0)) {
			schedule();
			continue;
		}
		__set_current_state(TASK_RUNNING);
		smp_store_mb(supplier->rounds_begun, supplier->rounds_begun + 1);
		supplier->supply();
		/* Pairs with tw_supplier_wait(). */
		smp_store_release(&supplier->rounds_done, supplier->rounds_begun);
		wake_up_all(&supplier->done);
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

static void tw_supplier_wake(struct irq_work *work)
{
	wake_up_process(container_of(work, struct tw_supplier, call)->thread);
}

int tw_supplier_start(struct tw_supplier *supplier, void (*supply)(void), const char *name)
{
	struct task_struct *thread;

	supplier->supply = supply;
	tw_irq_work_init_hard(&supplier->call, tw_supplier_wake);
	init_waitqueue_head(&supplier->done);
	thread = kthread_create(tw_supplier_run, supplier, "stap/%s", name);
	if (IS_ERR(thread))
		return tw_refuse(PTR_ERR(thread), "cannot start a kernel thread (error %ld)",
				 PTR_ERR(thread));
	sched_set_fifo(thread);
	/* Pairs with tw_supplier_call(). */
	smp_store_release(&supplier->thread, thread);
	wake_up_process(thread);
	return 0;
}

void tw_supplier_call(struct tw_supplier *supplier)
{
	if (!atomic_xchg(&supplier->is_called, 1) && smp_load_acquire(&supplier->thread))
		irq_work_queue(&supplier->call);
}

void tw_supplier_wait(struct tw_supplier *supplier)
{
	unsigned long begun = READ_ONCE(supplier->rounds_begun);

	tw_supplier_call(supplier);
	wait_event(supplier->done, smp_load_acquire(&supplier->rounds_done) > begun);
}

void tw_supplier_stop(struct tw_supplier *supplier)
{
	if (!supplier->thread)
		return;
	irq_work_sync(&supplier->call);
	kthread_stop(supplier->thread);
	supplier->thread = NULL;
}
