/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Following calls to their returns. A kretprobe that is never armed, a carrier, lends its instances
 * to any number of functions: a hook at a function's entry calls the carrier's pre-handler.
 */
#ifndef TW_SOURCES_KERNEL_RETURNS_H
#define TW_SOURCES_KERNEL_RETURNS_H

#include <linux/kprobes.h>

#include "core/gate.h"
#include "site.h"

struct tw_carrier {
	struct kretprobe kretprobe;
	struct tw_return_pool *pool;
	struct tw_carrier *next; /* a later and larger one */
	bool is_used;
};

/* The carriers for calls with @entry values of one size. Only the supplier's thread adds to it. */
struct tw_return_pool {
	struct tw_carrier *preferred; /* the last that had an instance free */
	struct tw_carrier *first, *last;
	const struct tw_code_site *only_site; /* or NULL, and each instance starts with its site */
	size_t data_size;
	int carrier_count;
	bool grows;
	struct tw_return_pool *next;
};

/* It does not change while it is attached. */
struct tw_return_hook {
	const struct tw_code_site *site;
	struct tw_return_pool *pool;
};

/* Process context, under the session's mutex. They return 0 or tw_refuse()'s error. */
int tw_return_hook_init(struct tw_return_hook *hook, const struct tw_code_site *site);
int tw_returns_start(void);

/* Process context, once no entry is hooked. */
void tw_returns_stop(void);

bool tw_return_is_safe_to_follow(struct tw_cpu *cpu);
void tw_return_try_other_carriers(struct tw_cpu *cpu, struct pt_regs *regs);

static __always_inline bool tw_return_try(struct tw_cpu *cpu, struct tw_carrier *carrier,
					  struct pt_regs *regs)
{
	cpu->has_return_instance = false;
	carrier->kretprobe.kp.pre_handler(&carrier->kretprobe.kp, regs);
	return cpu->has_return_instance;
}

/* Any context, at a function's first instruction. Nothing that can be probed runs before the guard. */
static __always_inline void tw_return_follow(const struct tw_return_hook *hook,
					     struct pt_regs *regs)
{
	unsigned long flags;
	struct tw_cpu *cpu;

	local_irq_save(flags);
	cpu = this_cpu_ptr(tw_cpus);
	if (unlikely(cpu->entering || cpu->busy == TW_CPU_BUSY)) {
		if (!(atomic_read(&tw_state.gate) & TW_GATE_CLOSED))
			cpu->skipped[TW_SKIP_REENTRANT]++;
		local_irq_restore(flags);
		return;
	}
	WRITE_ONCE(cpu->entering, hook);
	barrier();
	if ((likely(system_state != SYSTEM_SUSPEND && !(current->flags & PF_IDLE)) ||
	     tw_return_is_safe_to_follow(cpu)) &&
	    unlikely(!tw_return_try(cpu, READ_ONCE(hook->pool->preferred), regs)))
		tw_return_try_other_carriers(cpu, regs);
	barrier();
	WRITE_ONCE(cpu->entering, NULL);
	local_irq_restore(flags);
}

#endif
