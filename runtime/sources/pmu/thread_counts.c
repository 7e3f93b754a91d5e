// SPDX-License-Identifier: GPL-2.0-or-later
#include "thread_counts.h"

#include <linux/hash.h>

#include "compat/tasks.h"
#include "compat/tracepoints.h"
#include "core/source.h"
#include "core/tracepoint_hook.h"

struct tw_thread_counts tw_thread_counts;

/* An open-addressed table, at most half full. A slot is claimed by compare-and-exchange. */
static struct tw_thread_slot {
	struct task_struct *task;
	unsigned long record;
} * tw_thread_slots;
static unsigned int tw_thread_slot_bits;
static atomic_t tw_thread_farthest; /* that any task has been from its first slot */

/* The records, then a spare one for each CPU; and a bit for each of the former that is in use. */
static char *tw_thread_records;
static unsigned long *tw_thread_records_used;
static size_t tw_thread_size;

/* Who is being counted here: a little ahead of current during a switch. NULL: current. */
static DEFINE_PER_CPU(struct task_struct *, tw_thread_counted);
static bool tw_thread_frozen;

static struct tw_thread *tw_thread_record(unsigned long number)
{
	return (struct tw_thread *)(tw_thread_records + number * tw_thread_size);
}

static struct tw_thread_slot *tw_thread_slot_at(struct task_struct *task, int distance)
{
	return &tw_thread_slots[(hash_ptr(task, tw_thread_slot_bits) + distance) &
				(BIT(tw_thread_slot_bits) - 1)];
}

static struct tw_thread_slot *tw_thread_find(struct task_struct *task)
{
	for (int distance = 0; distance <= atomic_read(&tw_thread_farthest); distance++)
		if (READ_ONCE(tw_thread_slot_at(task, distance)->task) == task)
			return tw_thread_slot_at(task, distance);
	return NULL;
}

static struct tw_thread_slot *tw_thread_add(struct task_struct *task)
{
	int distance = 0, farthest = atomic_read(&tw_thread_farthest);
	unsigned long record;

	do {
		record = find_first_zero_bit(tw_thread_records_used, tw_thread_counts.capacity);
		if (record >= tw_thread_counts.capacity)
			return NULL;
	} while (test_and_set_bit_lock(record, tw_thread_records_used));
	memset(tw_thread_record(record), 0, tw_thread_size);
	while (cmpxchg(&tw_thread_slot_at(task, distance)->task, NULL, task))
		distance++;
	while (distance > farthest && !atomic_try_cmpxchg(&tw_thread_farthest, &farthest, distance))
		cpu_relax();
	tw_thread_slot_at(task, distance)->record = record;
	return tw_thread_slot_at(task, distance);
}

static void tw_thread_remove(struct tw_thread_slot *slot)
{
	unsigned long record = slot->record;

	/* Pairs with the exchange in tw_thread_add(). */
	smp_store_release(&slot->task, NULL);
	clear_bit_unlock(record, tw_thread_records_used);
}

static void tw_thread_set_running(struct tw_thread_slot *slot, bool running)
{
	struct tw_thread *thread = slot ? tw_thread_record(slot->record) : NULL;
	u64 count;

	if (!thread || thread->running == running)
		return;
	for (unsigned int i = 0; i < tw_thread_counts.counter_count; i++) {
		tw_counter_read(&tw_thread_counts.counters[i], smp_processor_id(), &count);
		thread->counts[i] += running ? -count : count;
	}
	thread->running = running;
}

struct tw_thread *tw_thread_current(bool create)
{
	struct tw_thread_slot *slot = tw_thread_find(current);

	if (likely(slot))
		return tw_thread_record(slot->record);
	if (!create)
		return NULL;
	/* Its last switch may be behind it, and then nothing would free a record. */
	if (tw_task_is_dead(current))
		return memset(tw_thread_record(tw_thread_counts.capacity + smp_processor_id()), 0,
			      tw_thread_size);
	slot = tw_thread_add(current);
	if (!slot)
		return NULL;
	tw_thread_set_running(slot, (this_cpu_read(tw_thread_counted) ?: current) == current);
	return tw_thread_record(slot->record);
}

void tw_thread_forget_current(void)
{
	struct tw_thread_slot *slot = tw_thread_find(current);

	if (slot)
		tw_thread_remove(slot);
}

/* Interrupts off. The busy gate keeps out NMIs, and probes on what this calls. */
static void tw_thread_hand_over(struct task_struct *previous, struct task_struct *next)
{
	struct tw_cpu *cpu = this_cpu_ptr(tw_cpus);
	struct tw_thread_slot *slot;
	int was_busy = tw_gate_occupy(cpu);

	if (READ_ONCE(tw_thread_frozen))
		next = NULL;
	slot = previous ? tw_thread_find(previous) : NULL;
	tw_thread_set_running(slot, false);
	if (slot && tw_task_is_dead(previous))
		tw_thread_remove(slot);
	*this_cpu_ptr(&tw_thread_counted) = next ?: ERR_PTR(-ESRCH);
	slot = next ? tw_thread_find(next) : NULL;
	if (!slot && next && smp_load_acquire(&tw_thread_counts.is_wanted) &&
	    tw_thread_counts.is_wanted(next) && !(slot = tw_thread_add(next)))
		tw_fail("more than %lu threads have counters", tw_thread_counts.capacity);
	tw_thread_set_running(slot, true);
	tw_gate_vacate(cpu, was_busy);
}

static void tw_thread_switched(TW_SWITCH_PARAMETERS(previous, next))
{
	tw_thread_hand_over(previous, next);
}

static void tw_thread_executed(void *data, struct task_struct *task, pid_t old_pid,
			       struct linux_binprm *program)
{
	unsigned long flags;

	local_irq_save(flags);
	tw_thread_hand_over(NULL, task);
	local_irq_restore(flags);
}

TW_CHECK_CALLBACK(sched_switch, tw_thread_switched)
TW_CHECK_CALLBACK(sched_process_exec, tw_thread_executed)

/* The script's own probes of a switch belong to the outgoing thread. */
static struct tw_tracepoint_hook tw_thread_switch_hook = {
	.name = "sched_switch",
	.callback = tw_thread_switched,
	.runs_last = true,
};
static struct tw_tracepoint_hook tw_thread_exec_hook = {
	.name = "sched_process_exec",
	.callback = tw_thread_executed,
	.runs_last = true,
};

static int tw_thread_allocate(void)
{
	static const char purpose[] = "the threads' counters";
	unsigned long capacity = tw_thread_counts.capacity;

	tw_thread_size = ALIGN(sizeof(struct tw_thread) + tw_thread_counts.data_words * sizeof(u64),
			       TW_CACHE_LINE);
	tw_thread_slot_bits = order_base_2(capacity) + 1;
	tw_thread_records = tw_alloc(capacity + nr_cpu_ids, tw_thread_size, purpose);
	tw_thread_records_used = tw_alloc(BITS_TO_LONGS(capacity), sizeof(long), purpose);
	tw_thread_slots = tw_alloc(BIT(tw_thread_slot_bits), sizeof(*tw_thread_slots), purpose);
	return tw_thread_records && tw_thread_records_used && tw_thread_slots ? 0 : -ENOMEM;
}

static int tw_thread_refuse_as_full(unsigned int fitting)
{
	static char names[TW_MESSAGE_SIZE];
	int length = 0;

	for (unsigned int i = 0; i < fitting; i++)
		if (!tw_thread_counts.counters[i].is_lacking)
			length += scnprintf(names + length, sizeof(names) - length, "%s%s",
					    length ? "," : "", tw_thread_counts.counters[i].name);
	length = (int)strlen(tw_state.refusal);
	if (fitting)
		snprintf(tw_state.refusal + length, sizeof(tw_state.refusal) - length,
			 "; these fit: %s", names);
	return -ENOSPC;
}

int tw_thread_counts_start(void)
{
	int error = tw_thread_allocate();

	for (unsigned int i = 0; i < tw_thread_counts.counter_count && !error; i++) {
		error = tw_counter_open(&tw_thread_counts.counters[i], NULL, NULL);
		if (error == -ENOSPC)
			return tw_thread_refuse_as_full(i);
	}
	return error ?: tw_tracepoint_hook_require(&tw_thread_switch_hook);
}

int tw_thread_counts_follow(bool (*is_wanted)(struct task_struct *task))
{
	/* Pairs with tw_thread_hand_over(). */
	smp_store_release(&tw_thread_counts.is_wanted, is_wanted);
	return tw_tracepoint_hook_require(&tw_thread_exec_hook);
}

int tw_thread_counts_add_cpu(unsigned int cpu)
{
	int error = 0;

	for (unsigned int i = 0; i < tw_thread_counts.counter_count && !error; i++)
		error = tw_counter_add_cpu(&tw_thread_counts.counters[i], cpu);
	return error;
}

/* Interrupts off. */
static void tw_thread_freeze(void *data)
{
	tw_thread_hand_over(current, NULL);
}

void tw_thread_counts_stop(void)
{
	tw_tracepoint_hook_detach(&tw_thread_exec_hook);
	if (tw_thread_switch_hook.tracepoint) {
		/* With no switches to follow, threads' counts must stay as they are now. */
		WRITE_ONCE(tw_thread_frozen, true);
		on_each_cpu(tw_thread_freeze, NULL, true);
		tw_tracepoint_hook_detach(&tw_thread_switch_hook);
		/* This waits for handlers too, which may be reading the counters. */
		tracepoint_synchronize_unregister();
	}
	for (unsigned int i = 0; i < tw_thread_counts.counter_count; i++)
		tw_counter_close(&tw_thread_counts.counters[i]);
}
