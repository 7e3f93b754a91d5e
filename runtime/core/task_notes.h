/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Notes on calls in progress, for any number of threads. A bucket's list only grows, from the reserve.
 * A task takes a free note with cmpxchg, and then only that task touches it. Any context.
 */
#ifndef TW_CORE_TASK_NOTES_H
#define TW_CORE_TASK_NOTES_H

#include <linux/hash.h>
#include <linux/sched.h>

#define TW_TASK_NOTE_BITS 14

/* The start of a larger structure. */
struct tw_task_note {
	struct tw_task_note *next;
	const void *owner; /* NULL: it is free */
};

struct tw_task_notes {
	struct tw_task_note **buckets;
	size_t note_size;
};

/* Process context, while sources attach. Returns 0 or tw_refuse()'s error. */
int tw_task_notes_init(struct tw_task_notes *notes, size_t note_size, const char *purpose);

struct tw_task_note *tw_task_note_add(const struct tw_task_notes *notes, const void *owner);

static __always_inline struct tw_task_note **tw_task_note_bucket(const struct tw_task_notes *notes,
								 const void *owner)
{
	return &notes->buckets[hash_ptr(owner, TW_TASK_NOTE_BITS)];
}

static __always_inline struct tw_task_note *tw_task_note_first(const struct tw_task_notes *notes,
							       const void *owner)
{
	/* Pairs with tw_task_note_add(). */
	return smp_load_acquire(tw_task_note_bucket(notes, owner));
}

/* Those of other owners too. */
#define tw_for_each_task_note(note, notes, owner) \
	for (struct tw_task_note *note = tw_task_note_first(notes, owner); note; note = note->next)

/* NULL if there is no memory for one, or the session has yet to start. */
static __always_inline struct tw_task_note *tw_task_note_take(const struct tw_task_notes *notes,
							      const void *owner)
{
	tw_for_each_task_note(note, notes, owner)
		if (!READ_ONCE(note->owner) && !cmpxchg(&note->owner, NULL, owner))
			return note;
	return tw_task_note_add(notes, owner);
}

static __always_inline struct tw_task_note *tw_task_note_find(const struct tw_task_notes *notes,
							      const void *owner)
{
	tw_for_each_task_note(note, notes, owner)
		if (READ_ONCE(note->owner) == owner)
			return note;
	return NULL;
}

static __always_inline void tw_task_note_free(struct tw_task_note *note)
{
	/* Pairs with tw_task_note_take(). */
	smp_store_release(&note->owner, NULL);
}

#endif
