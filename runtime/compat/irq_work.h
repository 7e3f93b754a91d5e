/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Setting up deferred work, whose flags have moved. */
#ifndef TW_COMPAT_IRQ_WORK_H
#define TW_COMPAT_IRQ_WORK_H

#include <linux/irq_work.h>

#include "features.h"

static inline void tw_irq_work_init_with(struct irq_work *work, void (*run)(struct irq_work *),
					 int flags)
{
	init_irq_work(work, run);
#if TW_HAVE_IRQ_WORK_FLAGS
	atomic_set(&work->flags, flags);
#else
	atomic_set(&work->node.a_flags, flags);
#endif
}

/* On PREEMPT_RT it runs in a thread. Lazy work raises no interrupt, and waits for the next tick. */
static inline void tw_irq_work_init(struct irq_work *work, void (*run)(struct irq_work *),
				    bool is_lazy)
{
	tw_irq_work_init_with(work, run, is_lazy ? IRQ_WORK_LAZY : 0);
}

/* In the interrupt on every kernel, so that no real-time task holds it up. It takes only raw locks. */
static inline void tw_irq_work_init_hard(struct irq_work *work, void (*run)(struct irq_work *))
{
	tw_irq_work_init_with(work, run, IRQ_WORK_HARD_IRQ);
}

#endif
