/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one way into a handler, from any context. Interrupts stay off while handlers run, so a CPU's
 * context can be found busy only by an NMI, or by a probe on something that a handler calls.
 * Until it is marked busy, nothing here may call a function that can be probed.
 */
#ifndef TW_CORE_GATE_H
#define TW_CORE_GATE_H

#include <linux/irqflags.h>
#include <linux/sched.h>

#include "attempt.h"
#include "overload.h"
#include "stack_room.h"
#include "transport/output.h"

struct tw_event {
	struct pt_regs *regs;
	const unsigned long *args;
	void *saved;
	struct tw_attempt *attempt; /* set if the hook can wait for user memory */
	bool is_unscoped; /* --cpu and --cgroup do not apply */
	bool is_early; /* it need not wait for the sources' announcements */
};

void tw_gate_report_error(struct tw_cpu *cpu);
void tw_gate_skip(struct tw_cpu *cpu, enum tw_skip reason);

/* In a handler: ends the run with no error and no output. The caller counts it; the second does itself. */
void tw_gate_abandon(struct tw_cpu *cpu, const char *reason);
void tw_gate_abandon_for_lock(struct tw_cpu *cpu);

/* Interrupts off: marks the CPU busy outside a handler, and returns what to give back afterwards. */
static inline int tw_gate_occupy(struct tw_cpu *cpu)
{
	int was = cpu->busy;

	WRITE_ONCE(cpu->busy, TW_CPU_BUSY);
	barrier();
	return was;
}

static inline void tw_gate_vacate(struct tw_cpu *cpu, int was)
{
	barrier();
	WRITE_ONCE(cpu->busy, was);
}

/* Any context but a handler's: as tw_reserve_take(), from this CPU's room. */
void *tw_gate_take_memory(size_t size);

/* Process context. */
void tw_gate_open_for_early_events(void);
void tw_gate_open(void);
void tw_gate_close(void);

/* Runs one begin, end or error probe, which may sleep. Returns whether it ended with no error. */
bool tw_gate_run_in_session(const struct tw_probe *probe);

/* With the CPU marked busy, and the event in its context. */
void tw_gate_run(struct tw_cpu *cpu, const struct tw_probe *probe);
void tw_gate_finish_run(struct tw_cpu *cpu);
void tw_gate_run_site_slowly(struct tw_cpu *cpu);

/* Interrupts are off, and it puts @flags back. */
bool tw_gate_fire_if_admitted(const struct tw_probe *probes, struct pt_regs *regs,
			      const unsigned long *args, void *saved, unsigned long flags);

/* For an event of any kind. With an attempt, it stops at a probe that wants a page. */
bool tw_gate_fire_event(const struct tw_probe *probes, const struct tw_event *event);

static __always_inline bool tw_gate_is_clear(const struct tw_cpu *cpu,
					     const struct task_struct *task)
{
	return likely(!(cpu->busy | atomic_read(&tw_state.gate))) &&
	       likely(!(task->flags & PF_IDLE)) && likely(tw_task_stack_has_room(task));
}

static __always_inline void tw_gate_enter(struct tw_cpu *cpu, struct task_struct *task,
					  const struct tw_probe *probes, struct pt_regs *regs,
					  const unsigned long *args)
{
	WRITE_ONCE(cpu->busy, TW_CPU_BUSY);
	barrier();
	cpu->context.probe = probes;
	cpu->context.task = task;
	cpu->context.regs = regs;
	cpu->context.args = args;
}

/*
 * Runs a site's probes. Returns false if the event was held back or skipped. What is not usual leaves
 * by a call that does the rest, so that little has to be kept in registers.
 */
static __always_inline bool tw_gate_fire(const struct tw_probe *probe, struct pt_regs *regs,
					 const unsigned long *args, void *saved)
{
	struct task_struct *task;
	unsigned long flags;
	struct tw_cpu *cpu;

	local_irq_save(flags);
	task = current;
	cpu = this_cpu_ptr(tw_cpus);
	if (!tw_gate_is_clear(cpu, task))
		return tw_gate_fire_if_admitted(probe, regs, args, saved, flags);
	tw_gate_enter(cpu, task, probe, regs, args);
	if (saved)
		cpu->context.saved = saved;
	cpu->until_timed -= probe->weight;
	if (likely(cpu->until_timed >= 0))
		probe->handler(&cpu->context);
	else
		tw_gate_run_site_slowly(cpu);
	if (unlikely((unsigned long)cpu->context.last_error | (unsigned long)cpu->context.out))
		tw_gate_finish_run(cpu);
	barrier();
	WRITE_ONCE(cpu->busy, TW_CPU_FREE);
	local_irq_restore(flags);
	return true;
}

/* The same, out of line, for hooks where a few instructions do not matter. */
bool tw_fire(const struct tw_probe *probes, struct pt_regs *regs, const unsigned long *args,
	     void *saved);

/* Process context, in the event's own task: the same, but it waits for the pages that handlers read. */
bool tw_fire_patiently(const struct tw_probe *probes, struct tw_event event);

/* For the beginning or end of a task, which must not fall between an announcement and the opening. */
bool tw_fire_early(const struct tw_probe *probes, struct pt_regs *regs, const unsigned long *args);

/* For an event that belongs to the script, and not to a CPU or a task: a timer, or a request. */
bool tw_fire_unscoped(const struct tw_probe *probes, const unsigned long *args);

#endif
