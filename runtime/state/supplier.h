/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread that makes what handlers will need, before they need it. It has real-time priority, since
 * the traced programs would otherwise use its supplies up while it waits for a CPU.
 */
#ifndef TW_STATE_SUPPLIER_H
#define TW_STATE_SUPPLIER_H

#include <linux/atomic.h>
#include <linux/irq_work.h>
#include <linux/wait.h>

struct tw_supplier {
	void (*supply)(void);
	struct task_struct *thread; /* or NULL */
	struct irq_work call; /* a handler may hold the scheduler's locks */
	atomic_t is_called;
	unsigned long rounds_begun, rounds_done;
	wait_queue_head_t done;
};

/* Process context, under the session's mutex. Returns 0 or tw_refuse()'s error. */
int tw_supplier_start(struct tw_supplier *supplier, void (*supply)(void), const char *name);

/* Any context. */
void tw_supplier_call(struct tw_supplier *supplier);

/* Process context: calls it, and waits for a whole round. */
void tw_supplier_wait(struct tw_supplier *supplier);

/* Process context, once nothing can call it. It need not have been started. */
void tw_supplier_stop(struct tw_supplier *supplier);

#endif
