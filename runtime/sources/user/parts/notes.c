// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What is remembered about each process's frames, in trees. Process context, outside any handler;
 * all but the first three functions need the process's mutex.
 */
#include "sources/user/private.h"

#define TW_NOTES_MB 256

static atomic_long_t tw_notes_size;

/* NULL, and the hit is counted as skipped, if there is no room. */
static struct tw_note *tw_note_allocate(size_t bytes)
{
	long size = sizeof(struct tw_note) + bytes;
	long limit = (tw_limits.max_memory_kb ?: TW_NOTES_MB << 10) << 10;
	struct tw_note *note = NULL;

	if (atomic_long_add_return(size, &tw_notes_size) <= limit)
		note = kmalloc(size, GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	if (note) {
		*note = (struct tw_note){ .size = size, .thread = current->pid };
		return note;
	}
	atomic_long_sub(size, &tw_notes_size);
	this_cpu_inc(tw_cpus->skipped[TW_SKIP_USER_ENTRY]);
	return NULL;
}

static void tw_note_free(struct tw_note *note)
{
	if (note)
		atomic_long_sub(note->size, &tw_notes_size);
	kfree(note);
}

static int tw_frames_compare(struct tw_frame a, struct tw_frame b)
{
	if (a.goroutine != b.goroutine)
		return a.goroutine < b.goroutine ? -1 : 1;
	return (a.position > b.position) - (a.position < b.position);
}

static bool tw_note_is_before(const struct tw_note *a, const struct tw_note *b)
{
	int order = tw_frames_compare(a->frame, b->frame);

	if (order)
		return order < 0;
	return a->serial != b->serial ? a->serial > b->serial : a->hook < b->hook;
}

#define tw_note_of(tree_node) rb_entry_safe(tree_node, struct tw_note, node)
#define tw_note_next(note) tw_note_of(rb_next(&(note)->node))

static void tw_note_insert(struct rb_root *notes, struct tw_note *note)
{
	struct rb_node **link = &notes->rb_node, *parent = NULL;

	while (*link) {
		parent = *link;
		link = tw_note_is_before(note, tw_note_of(parent)) ? &parent->rb_left :
								     &parent->rb_right;
	}
	rb_link_node(&note->node, parent, link);
	rb_insert_color(&note->node, notes);
}

/* The first at or above @frame, on the same goroutine's stack; or NULL. */
static struct tw_note *tw_note_from(struct rb_root *notes, struct tw_frame frame)
{
	struct tw_note *found = NULL;

	for (struct rb_node *node = notes->rb_node; node;) {
		bool is_below = tw_frames_compare(tw_note_of(node)->frame, frame) < 0;

		found = is_below ? found : tw_note_of(node);
		node = is_below ? node->rb_right : node->rb_left;
	}
	return found && found->frame.goroutine == frame.goroutine ? found : NULL;
}

/* The last below @frame, on the same goroutine's stack; or NULL. */
static struct tw_note *tw_note_below(struct rb_root *notes, struct tw_frame frame)
{
	struct tw_note *above = tw_note_from(notes, frame);
	struct tw_note *found = tw_note_of(above ? rb_prev(&above->node) : rb_last(notes));

	return found && found->frame.goroutine == frame.goroutine ? found : NULL;
}

static struct tw_note *tw_note_if_at(struct tw_note *note, struct tw_frame frame)
{
	return note && !tw_frames_compare(note->frame, frame) ? note : NULL;
}

static struct tw_note *tw_note_at(struct rb_root *notes, struct tw_frame frame)
{
	return tw_note_if_at(tw_note_from(notes, frame), frame);
}

#define tw_for_each_note_at(note, notes, frame) \
	for (note = tw_note_at(notes, frame); note; note = tw_note_if_at(tw_note_next(note), frame))

/* Returns the next. */
static struct tw_note *tw_note_drop(struct rb_root *notes, struct tw_note *note)
{
	struct tw_note *next = tw_note_next(note);

	rb_erase(&note->node, notes);
	tw_note_free(note);
	return next;
}
