// SPDX-License-Identifier: GPL-2.0-or-later
/* The languages whose frames are shown. Each is one file, and a line here. */
#include "user/private.h"

#define TW_AREAS_AFTER_CODE 8
#define TW_INTERPRETER_NOTE_BITS 10

static const struct tw_interpreter *const tw_interpreters[] = { &tw_python_interpreter };

/* Process context, before the image is ready. */
static void tw_interpreters_examine(struct tw_image *image)
{
	for (size_t i = 0; i < ARRAY_SIZE(tw_interpreters) && !image->interpreter; i++)
		if (tw_interpreters[i]->recognise(image))
			image->interpreter = tw_interpreters[i];
}

static bool tw_mapping_is_interpreter(const struct tw_mapping *mapping)
{
	return mapping->image && tw_image_is_ready(mapping->image) && mapping->image->interpreter;
}

/* With the map locked: the address of the state of the interpreter whose @code this is; or 0. */
static unsigned long tw_interpreter_state(struct mm_struct *mm, const struct tw_mapping *code)
{
	const struct vm_area_struct *first = tw_area_at(mm, code->start), *area = first;
	unsigned long wanted = code->image->interpreter_state;

	for (int i = 0; area && i < TW_AREAS_AFTER_CODE;
	     i++, area = tw_map_find(mm, area->vm_end)) {
		unsigned long distance = wanted - tw_offset_in(area, area->vm_start);

		if (area->vm_file == first->vm_file && (area->vm_flags & VM_WRITE) &&
		    distance < area->vm_end - area->vm_start)
			return area->vm_start + distance;
	}
	return 0;
}

/*
 * Where processes were last seen to have their interpreters, for when their maps cannot be locked. No lock
 * guards it: a note that is torn or stale only leads to reads that find no thread.
 */
static struct tw_interpreter_note {
	const struct mm_struct *mm;
	const struct tw_image *image;
	unsigned long state;
} tw_interpreter_notes[1 << TW_INTERPRETER_NOTE_BITS];

static struct tw_interpreter_note *tw_interpreter_note_of(const struct task_struct *task)
{
	return &tw_interpreter_notes[hash_32(task->tgid, TW_INTERPRETER_NOTE_BITS)];
}

static void tw_interpreter_remember(const struct task_struct *task, const struct tw_image *image,
				    unsigned long state)
{
	struct tw_interpreter_note *note = tw_interpreter_note_of(task);

	if (READ_ONCE(note->mm) == task->mm && READ_ONCE(note->state) == state)
		return;
	WRITE_ONCE(note->image, image);
	WRITE_ONCE(note->state, state);
	WRITE_ONCE(note->mm, task->mm);
}

/* NULL if none is known. */
static const struct tw_image *tw_interpreter_recall(const struct task_struct *task,
						    unsigned long *state)
{
	const struct tw_interpreter_note *note = tw_interpreter_note_of(task);

	*state = READ_ONCE(note->state);
	return READ_ONCE(note->mm) == task->mm ? READ_ONCE(note->image) : NULL;
}
