// SPDX-License-Identifier: GPL-2.0-or-later
#include "task_notes.h"

#include "gate.h"
#include "state/alloc.h"
#include "state/reserve.h"

int tw_task_notes_init(struct tw_task_notes *notes, size_t note_size, const char *purpose)
{
	notes->note_size = ALIGN(note_size, sizeof(long));
	notes->buckets = tw_alloc(BIT(TW_TASK_NOTE_BITS), sizeof(*notes->buckets), purpose);
	tw_reserve_expect(notes->note_size);
	return notes->buckets ? 0 : -ENOMEM;
}

/* The CPU's room belongs to its handlers, so this keeps them out. */
static struct tw_task_note *tw_task_note_allocate(size_t size)
{
	struct tw_task_note *note = NULL;
	unsigned long flags;
	struct tw_cpu *cpu;
	int was_busy;

	local_irq_save(flags);
	cpu = this_cpu_ptr(tw_cpus);
	was_busy = tw_gate_occupy(cpu);
	if (was_busy != TW_CPU_BUSY)
		note = tw_reserve_take(cpu, size, TW_SHARED);
	tw_gate_vacate(cpu, was_busy);
	local_irq_restore(flags);
	return note;
}

struct tw_task_note *tw_task_note_add(const struct tw_task_notes *notes, const void *owner)
{
	struct tw_task_note **bucket = tw_task_note_bucket(notes, owner), *note;

	if (atomic_read(&tw_state.gate) & TW_GATE_CLOSED)
		return NULL;
	note = tw_task_note_allocate(notes->note_size);
	if (!note)
		return NULL;
	note->owner = owner;
	do
		note->next = READ_ONCE(*bucket);
	while (cmpxchg(bucket, note->next, note) != note->next);
	return note;
}
