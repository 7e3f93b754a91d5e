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

struct tw_task_note *tw_task_note_add(const struct tw_task_notes *notes, const void *owner)
{
	struct tw_task_note **bucket = tw_task_note_bucket(notes, owner), *note;

	if (atomic_read(&tw_state.gate) & TW_GATE_CLOSED)
		return NULL;
	note = tw_gate_take_memory(notes->note_size);
	if (!note)
		return NULL;
	note->owner = owner;
	do
		note->next = READ_ONCE(*bucket);
	while (cmpxchg(bucket, note->next, note) != note->next);
	return note;
}
