// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread's meter is part of its record, which thread_counts.h says how to touch. */
#include "meter.h"

#include "compat/tasks.h"
#include "compat/uprobes.h"
#include "core/gate.h"

enum tw_metering {
	TW_METER_OFF,
	TW_METER_ON,
	TW_METER_ON_LATE, /* since the first hold, which a handler took */
};

struct tw_thread_meter {
	u32 holds, state;
	struct {
		u64 entered, cost;
	} counters[];
};

struct tw_hook_cost tw_hook_costs[TW_HOOK_KINDS];
unsigned int tw_stepped_classes;
static size_t tw_meter_offset;

void tw_meter_set_up(void)
{
	tw_meter_offset = tw_thread_counts.data_words;
	tw_thread_counts.data_words += 1 + 2 * tw_thread_counts.counter_count;
	tw_is_metered = true;
}

static struct tw_thread_meter *tw_meter_of(struct tw_thread *thread)
{
	return (struct tw_thread_meter *)(thread->data + tw_meter_offset);
}

static void tw_meter_begin(struct tw_thread *thread, enum tw_hook_kind kind, enum tw_metering state)
{
	struct tw_thread_meter *meter = tw_meter_of(thread);
	u64 count;

	meter->state = state;
	for (unsigned int i = 0; i < tw_thread_counts.counter_count; i++) {
		tw_thread_read(thread, i, &count);
		meter->counters[i].entered = count - tw_hook_costs[kind].before[i];
	}
}

static void tw_meter_end(struct tw_thread *thread, enum tw_hook_kind kind)
{
	struct tw_thread_meter *meter = tw_meter_of(thread);
	u64 count;

	meter->state = TW_METER_OFF;
	for (unsigned int i = 0; meter->holds && i < tw_thread_counts.counter_count; i++) {
		tw_thread_read(thread, i, &count);
		meter->counters[i].cost +=
			count + tw_hook_costs[kind].after[i] - meter->counters[i].entered;
	}
}

enum tw_meter_token tw_meter_enter(enum tw_hook_kind kind)
{
	enum tw_meter_token token = TW_METER_INNER;
	struct tw_thread *thread;
	unsigned long flags;
	struct tw_cpu *cpu;
	int was_busy;

	local_irq_save(flags);
	cpu = this_cpu_ptr(tw_cpus);
	was_busy = tw_gate_occupy(cpu);
	thread = was_busy == TW_CPU_BUSY ? NULL : tw_thread_current(false);
	if (was_busy != TW_CPU_BUSY && (!thread || tw_meter_of(thread)->state != TW_METER_ON))
		token = thread && tw_meter_of(thread)->holds ? TW_METER_OUTERMOST : TW_METER_IDLE;
	if (token == TW_METER_OUTERMOST)
		tw_meter_begin(thread, kind, TW_METER_ON);
	tw_gate_vacate(cpu, was_busy);
	local_irq_restore(flags);
	return token;
}

/* While the meter is on, nothing else touches this. */
static void tw_meter_move_entry(struct tw_thread *thread, const u64 *earlier)
{
	for (unsigned int i = 0; thread && i < tw_thread_counts.counter_count; i++)
		tw_meter_of(thread)->counters[i].entered -= earlier[i];
}

void tw_meter_backdate(enum tw_hook_kind kind, enum tw_meter_token token)
{
	if (token == TW_METER_OUTERMOST)
		tw_meter_move_entry(tw_thread_current(false), tw_hook_costs[kind].before);
}

void tw_meter_leave(enum tw_hook_kind kind, enum tw_meter_token token)
{
	struct tw_thread *thread;
	unsigned long flags;
	struct tw_cpu *cpu;
	int was_busy;

	if (token == TW_METER_INNER)
		return;
	local_irq_save(flags);
	cpu = this_cpu_ptr(tw_cpus);
	was_busy = tw_gate_occupy(cpu);
	thread = tw_thread_current(false);
	if (thread &&
	    (token == TW_METER_OUTERMOST || tw_meter_of(thread)->state == TW_METER_ON_LATE))
		tw_meter_end(thread, kind);
	tw_gate_vacate(cpu, was_busy);
	local_irq_restore(flags);
}

/* The kernel has just looked the address up, so that is counted again. */
void tw_meter_note_uprobe(unsigned long address, enum tw_meter_token token)
{
	struct tw_thread *thread;
	u64 first, second, third;
	struct tw_cpu *cpu;
	int was_busy;

	if (token != TW_METER_OUTERMOST)
		return;
	mmap_read_lock(current->mm);
	local_irq_disable();
	cpu = this_cpu_ptr(tw_cpus);
	was_busy = tw_gate_occupy(cpu);
	thread = tw_thread_current(false);
	for (unsigned int i = 0; thread && i < tw_thread_counts.counter_count; i++) {
		tw_thread_read(thread, i, &first);
		tw_thread_read(thread, i, &second);
		tw_area_at(current->mm, address);
		tw_thread_read(thread, i, &third);
		tw_meter_of(thread)->counters[i].entered -=
			third - second - min(second - first, third - second);
	}
	tw_gate_vacate(cpu, was_busy);
	local_irq_enable();
	mmap_read_unlock(current->mm);
}

void tw_meter_leave_uprobe(enum tw_step_class class, enum tw_meter_token token)
{
	struct tw_thread *thread =
		tw_uprobes_have_stepped(current->mm) ? NULL : tw_thread_current(false);

	if (thread && token != TW_METER_INNER && (tw_stepped_classes & BIT(class)))
		tw_meter_move_entry(thread, tw_hook_costs[TW_HOOK_FIRST_STEP].after);
	tw_meter_leave(TW_HOOK_UPROBE + class, token);
}

void tw_meter_hold(struct tw_thread *thread, bool in_hook)
{
	struct tw_thread_meter *meter = tw_meter_of(thread);

	meter->holds++;
	if (in_hook && meter->state == TW_METER_OFF)
		tw_meter_begin(thread, TW_HOOK_FREE, TW_METER_ON_LATE);
}

void tw_meter_drop(struct tw_thread *thread)
{
	tw_meter_of(thread)->holds--;
}

u64 tw_meter_cost(struct tw_thread *thread, unsigned int counter, u64 count)
{
	const struct tw_thread_meter *meter = tw_meter_of(thread);

	return meter->counters[counter].cost +
	       (meter->state == TW_METER_OFF ? 0 : count - meter->counters[counter].entered);
}
