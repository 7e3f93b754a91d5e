// SPDX-License-Identifier: GPL-2.0-or-later
/* Making a list of frames from a walk, with an interpreter's between the native ones. */
#include "user/private.h"

/* Room for the deepest stack, and after it for as many frames of a script. */
static size_t tw_stack_room_size(void)
{
	return (tw_deepest_stack() + 1) *
	       (sizeof(struct tw_stack_frame) + sizeof(struct tw_script_frame));
}

static void tw_gathering_init(struct tw_gathering *gathering, struct tw_stack_frame *room,
			      long limit, bool is_whole)
{
	*gathering = (struct tw_gathering){
		.frames = room,
		.limit = min(tw_stack_depth(limit), tw_deepest_stack()),
		.is_whole = is_whole,
		.scripts = { .items = (void *)(room + tw_deepest_stack() + 1),
			     .limit = tw_deepest_stack() },
	};
}

/* In a handler. Returns false, which is counted, if there is no room. */
static bool tw_gathering_begin(struct tw_gathering *gathering, struct tw_context *c, long limit,
			       bool is_whole)
{
	struct tw_cpu *cpu = tw_cpu_of(c);

	if (unlikely(!cpu->stack_room))
		cpu->stack_room = tw_reserve_take(cpu, tw_stack_room_size(), TW_PRIVATE);
	if (unlikely(!cpu->stack_room)) {
		atomic_long_inc(&tw_user_counts.unstored_stacks);
		return false;
	}
	tw_gathering_init(gathering, cpu->stack_room, limit, is_whole);
	return true;
}

/* A whole stack says that it has been cut. */
static void tw_gathering_cut(struct tw_gathering *gathering, atomic_long_t *reason)
{
	if (gathering->count &&
	    TW_PLACE_KIND(gathering->frames[gathering->count - 1].place) == TW_FRAME_CUT)
		return;
	if (reason)
		atomic_long_inc(reason);
	if (gathering->is_whole)
		gathering->frames[gathering->count++] =
			(struct tw_stack_frame){ .place = TW_PLACE(TW_FRAME_CUT, 0, 0) };
}

/* Returns false if the stack is full. */
static __always_inline bool tw_gathering_add(struct tw_gathering *gathering, unsigned long address,
					     u64 place)
{
	if (unlikely(gathering->count >= gathering->limit)) {
		tw_gathering_cut(gathering,
				 gathering->is_whole ? &tw_user_counts.cut_stacks : NULL);
		return false;
	}
	if (gathering->is_whole && TW_PLACE_KIND(place) == TW_FRAME_FILE)
		address = 0;
	gathering->frames[gathering->count++] =
		(struct tw_stack_frame){ .address = address, .place = place };
	return true;
}

/* Those that native frames below @stack_address run. */
static noinline void tw_gathering_add_scripts(struct tw_gathering *gathering,
					      unsigned long stack_address)
{
	struct tw_script_frames *scripts = &gathering->scripts;

	for (; scripts->count && scripts->items->stack_address < stack_address;
	     scripts->items++, scripts->count--)
		tw_gathering_add(gathering, scripts->items->number,
				 TW_PLACE(TW_FRAME_SCRIPT, 0, 0));
}

static void tw_gathering_list_scripts(struct tw_gathering *gathering,
				      const struct tw_subject *subject,
				      const struct tw_image *image, unsigned long state)
{
	gathering->has_looked_for_scripts = true;
	if (!state)
		return;
	tw_interpreter_remember(subject->task, image, state);
	image->interpreter->list_frames(subject, image->interpreter_version, state,
					&gathering->scripts);
}

static noinline void tw_gathering_meet_interpreter(struct tw_gathering *gathering,
						   struct tw_context *c, struct tw_user_walk *walk)
{
	if (walk->mm && walk->word == 8)
		tw_gathering_list_scripts(
			gathering, &(struct tw_subject){ .context = c, .task = current },
			walk->mapping.image, tw_interpreter_state(walk->mm, &walk->mapping));
}

/* From where @walk is, until it ends or must wait. @c is NULL for a snapshot's. */
static void tw_gather(struct tw_gathering *gathering, struct tw_context *c,
		      struct tw_user_walk *walk)
{
	bool goes_on = true;

	while (goes_on && !walk->is_waiting) {
		unsigned long pc = walk->pc;
		u64 place = walk->place;

		if (gathering->is_whole && !gathering->has_looked_for_scripts &&
		    tw_mapping_is_interpreter(&walk->mapping))
			tw_gathering_meet_interpreter(gathering, c, walk);
		if (!gathering->is_whole && gathering->count + 1 >= gathering->limit)
			goes_on = false;
		else
			goes_on = tw_walk_step(walk);
		if (unlikely(gathering->scripts.count))
			tw_gathering_add_scripts(gathering, walk->sp);
		if (!tw_gathering_add(gathering, pc, place)) {
			walk->is_waiting = false;
			return;
		}
	}
	if (walk->is_waiting)
		return;
	tw_gathering_add_scripts(gathering, ULONG_MAX);
	if (walk->is_beyond_snapshot)
		tw_gathering_cut(gathering, &tw_user_counts.early_stacks);
}
