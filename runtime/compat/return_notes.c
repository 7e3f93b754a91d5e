// SPDX-License-Identifier: GPL-2.0-or-later
#include "return_notes.h"

#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>

#if TW_RETURNS_NEED_NOTES

#define TW_NOTE_CHOICES 16 /* the slots that a frame may use */
#define TW_NOTE_BEING_WRITTEN 1UL

static struct {
	struct tw_return_note *slots;
	unsigned int bits;
	unsigned long trampoline; /* once it has been seen */
} tw_return_notes;

size_t tw_return_notes_wanted(size_t calls)
{
	return roundup_pow_of_two(4 * calls + TW_NOTE_CHOICES) + TW_NOTE_CHOICES;
}

void tw_return_notes_use(struct tw_return_note *zeroed, size_t count)
{
	tw_return_notes.slots = zeroed;
	tw_return_notes.bits = ilog2(count - TW_NOTE_CHOICES);
}

static struct tw_return_note *tw_return_note_choices(unsigned long frame)
{
	return &tw_return_notes.slots[hash_long(frame, tw_return_notes.bits)];
}

static struct tw_return_note *tw_return_note_find(unsigned long frame, unsigned long wanted)
{
	struct tw_return_note *note = tw_return_note_choices(frame);

	for (int i = 0; i < TW_NOTE_CHOICES; i++)
		if (smp_load_acquire(&note[i].frame) == wanted)
			return &note[i];
	return NULL;
}

/* A call that never returns leaves its note behind, so one may have to make way. */
void tw_return_note_add(unsigned long frame, unsigned long address)
{
	for (int attempt = 0; attempt < TW_NOTE_CHOICES; attempt++) {
		struct tw_return_note *note = tw_return_note_find(frame, frame);
		unsigned long old = frame;

		if (!note) {
			note = tw_return_note_find(frame, 0);
			old = 0;
		}
		if (!note) {
			note = tw_return_note_choices(frame) + attempt;
			old = READ_ONCE(note->frame);
		}
		if (old != TW_NOTE_BEING_WRITTEN &&
		    cmpxchg(&note->frame, old, TW_NOTE_BEING_WRITTEN) == old) {
			WRITE_ONCE(note->address, address);
			smp_store_release(&note->frame, frame);
			return;
		}
	}
}

void tw_return_note_remove(unsigned long frame)
{
	struct tw_return_note *note = tw_return_note_find(frame, frame);

	if (note)
		cmpxchg(&note->frame, frame, 0);
}

/* Its symbol is not exported. */
static bool tw_is_return_trampoline(unsigned long address)
{
	char name[24];

	if (!READ_ONCE(tw_return_notes.trampoline)) {
		snprintf(name, sizeof(name), "%ps", (void *)address);
		if (strstr(name, "kretprobe_trampoline"))
			WRITE_ONCE(tw_return_notes.trampoline, address);
	}
	return address == READ_ONCE(tw_return_notes.trampoline);
}

unsigned long tw_return_as_noted(unsigned long address, unsigned long frame)
{
	const struct tw_return_note *note =
		tw_return_notes.slots && frame ? tw_return_note_find(frame, frame) : NULL;

	return note && tw_is_return_trampoline(address) ? READ_ONCE(note->address) : address;
}

#endif
