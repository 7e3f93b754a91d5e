// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stacks as the strings and the output that scripts know. Inside a handler. What does not fit, or is not
 * known yet, is left to a token; shared/stack_abi.h has more.
 */
#include <linux/ctype.h>

#include "user/private.h"

#define TW_STEPS_PER_NAME 3000

static u64 tw_place_now(struct tw_context *c, unsigned long address)
{
	struct mm_struct *mm = tw_cpu_of(c)->may_sleep ? NULL : tw_map_lock();
	const struct vm_area_struct *area = mm ? tw_area_at(mm, address) : NULL;

	return area ? tw_place_in(tw_image_of(area, current->tgid), tw_offset_in(area, address)) :
		      0;
}

/*
 * A uprobe is surely about its process. Any other may be printing what another probe kept. The text of a
 * stack has a token wherever an address has had another place first.
 */
static u64 tw_place_of(struct tw_context *c, unsigned long address, bool is_in_stack)
{
	bool is_own = !tw_cpu_of(c)->may_sleep && __this_cpu_read(tw_cpus->map_lock.lent);
	u64 kept = tw_history_get(address), after_call = kept & TW_PLACE_AFTER_CALL, now;

	if ((kept & TW_PLACE_AMBIGUOUS) && !is_in_stack)
		kept = 0;
	kept &= ~TW_PLACE_AMBIGUOUS;
	if (kept && !is_own)
		return kept;
	now = tw_place_now(c, address);
	return now ? now | after_call : kept;
}

/* Takes the frames of a stored stack, as far as they are known. */
static void tw_gathering_load(struct tw_gathering *gathering, struct tw_context *c,
			      struct tw_stored *stack)
{
	gathering->stored = tw_stack_finished(stack, tw_may_wait(tw_cpu_of(c))) ?: stack;
	gathering->frames = tw_stored_frames(gathering->stored);
	gathering->count = tw_stored_count(gathering->stored);
}

static bool tw_gathering_is_late(const struct tw_gathering *gathering)
{
	return gathering->stored && gathering->stored->kind == TW_STORED_LATE_STACK;
}

/* A token among other words stands for the first of its frames. */
static struct tw_stack_frame tw_frame_of_word(struct tw_context *c, unsigned long word,
					      bool is_in_stack)
{
	struct tw_stored *stack = tw_stack_of_token(word);

	stack = stack ? tw_stack_finished(stack, tw_may_wait(tw_cpu_of(c))) : NULL;
	if (stack && TW_TOKEN_FIRST(word) < tw_stored_count(stack))
		return tw_stored_frames(stack)[TW_TOKEN_FIRST(word)];
	return (struct tw_stack_frame){ .address = word,
					.place = tw_place_of(c, word, is_in_stack) };
}

static bool tw_gathering_parse(struct tw_gathering *gathering, struct tw_context *c,
			       const char *text)
{
	if (!tw_gathering_begin(gathering, c, TW_STACK_FRAMES_MAX, false))
		return false;
	for (text = skip_spaces(text); *text;) {
		char *end;
		unsigned long word = simple_strtoul(text, &end, 16);
		struct tw_stored *stack = tw_stack_of_token(word);

		for (text = end; *text && !isspace(*text);)
			text++;
		text = skip_spaces(text);
		if (stack && !*text && TW_TOKEN_STYLE(word) == TW_STYLE_ADDRESSES &&
		    TW_TOKEN_FIRST(word) == gathering->count) {
			tw_gathering_load(gathering, c, stack);
		} else if (word && tw_charge(c, TW_STEPS_PER_USER_FRAME + TW_STEPS_UNCOUNTED)) {
			struct tw_stack_frame frame = tw_frame_of_word(c, word, true);

			tw_gathering_add(gathering, frame.address, frame.place);
		}
	}
	return true;
}

/* For the frames from @first on. Returns false if there is no room to store them. */
static bool tw_gathering_token(struct tw_gathering *gathering, struct tw_context *c,
			       char token[TW_TOKEN_LENGTH + 1], enum tw_user_style style,
			       unsigned int first)
{
	if (!gathering->stored)
		gathering->stored = tw_store_stack(c, gathering->frames, gathering->count);
	if (gathering->stored)
		tw_write_token(token, gathering->stored, style, first);
	return gathering->stored;
}

/* Into the context's scratch buffer. Returns its length; or -1 if it cannot be named now. */
static int tw_name_frame(struct tw_context *c, struct tw_stack_frame frame,
			 enum tw_user_style style)
{
	if (!tw_place_is_ready(frame.place, tw_may_wait(tw_cpu_of(c))) ||
	    !tw_charge(c, TW_STEPS_PER_NAME))
		return -1;
	return tw_describe_frame(tw_cpu_of(c)->scratch, TW_FORMAT_MEMORY_MAX, frame, style);
}

static void tw_print_lines(struct tw_gathering *gathering, struct tw_context *c,
			   enum tw_user_style style)
{
	char token[TW_TOKEN_LENGTH + 1];
	unsigned int done;
	int length;

	for (done = 0; done < gathering->count; done++) {
		length = tw_name_frame(c, gathering->frames[done], style);
		if (length < 0)
			break;
		tw_output_bytes(c, TW_RECORD_TEXT, tw_cpu_of(c)->scratch, length);
	}
	if ((done < gathering->count || tw_gathering_is_late(gathering)) && !c->last_error &&
	    tw_gathering_token(gathering, c, token, style, done))
		tw_output_bytes(c, TW_RECORD_TEXT, token, TW_TOKEN_LENGTH);
}

/* A folded stack grows to the left, and any other to the right. */
static void tw_text_extend(char *to, size_t *length, const char *piece, size_t size,
			   enum tw_user_style style)
{
	if (style != TW_STYLE_FOLDED || !*length) {
		memcpy(to + *length, piece, size);
	} else {
		memmove(to + size + 1, to, *length);
		memcpy(to, piece, size);
		to[size] = ';';
		++*length;
	}
	*length += size;
	to[*length] = '\0';
}

/* As many frames as fit in @room, the innermost first. Returns how many. */
static unsigned int tw_text_fill(const struct tw_gathering *gathering, struct tw_context *c,
				 char *to, long room, enum tw_user_style style)
{
	size_t length = 0;
	unsigned int done;

	to[0] = '\0';
	for (done = 0; done < gathering->count; done++) {
		int size = tw_name_frame(c, gathering->frames[done], style);

		if (size < 0 || (long)length + size + (style == TW_STYLE_FOLDED && length) > room)
			break;
		tw_text_extend(to, &length, tw_cpu_of(c)->scratch, size, style);
	}
	return done;
}

static void tw_write_names(struct tw_gathering *gathering, struct tw_context *c, char *to,
			   enum tw_user_style style)
{
	long room = MAXSTRINGLEN - 1, beside_token = room - TW_TOKEN_LENGTH - 1;
	bool is_late = tw_gathering_is_late(gathering);
	char token[TW_TOKEN_LENGTH + 1];
	unsigned int done = tw_text_fill(gathering, c, to, room, style);
	size_t length = strlen(to);

	if (done == gathering->count && !is_late)
		return;
	if (is_late || !tw_place_is_ready(gathering->frames[done].place, false))
		atomic_long_inc(&tw_user_counts.late_stacks);
	if (beside_token < 0 || c->last_error)
		return;
	if (length > beside_token)
		done = tw_text_fill(gathering, c, to, beside_token, style);
	length = strlen(to);
	if (tw_gathering_token(gathering, c, token, style, done))
		tw_text_extend(to, &length, token, TW_TOKEN_LENGTH, style);
}

static void tw_name_frames(struct tw_gathering *gathering, struct tw_context *c, char *to,
			   enum tw_user_style style)
{
	if (to)
		tw_write_names(gathering, c, to, style);
	else
		tw_print_lines(gathering, c, style);
}

bool tw_user_name(struct tw_context *c, char *to, long address, enum tw_user_style style)
{
	struct tw_stack_frame frame = tw_frame_of_word(c, address, false);
	struct tw_gathering gathering = { .frames = &frame, .count = 1 };
	bool is_ready = tw_place_is_ready(frame.place, tw_may_wait(tw_cpu_of(c)));

	tw_charge(c, TW_STEPS_PER_NAME);
	if (!is_ready)
		atomic_long_inc(&tw_user_counts.late_stacks);
	if (!is_ready && MAXSTRINGLEN > TW_TOKEN_LENGTH &&
	    tw_gathering_token(&gathering, c, to, style, 0))
		return true;
	tw_describe_frame(to, MAXSTRINGLEN, frame, style);
	return tw_names_at(frame.place).module;
}

void tw_user_name_stack(struct tw_context *c, char *to, const char *stack, enum tw_user_style style)
{
	struct tw_gathering gathering;

	if (to)
		to[0] = '\0';
	if (tw_gathering_parse(&gathering, c, stack))
		tw_name_frames(&gathering, c, to, style);
}

void tw_user_fold_stack(struct tw_context *c, char *to, const char *stack)
{
	tw_user_name_stack(c, to, stack, TW_STYLE_FOLDED);
}

void tw_user_name_backtrace(struct tw_context *c, char *to, enum tw_user_style style, long pc,
			    long sp, long fp)
{
	struct tw_gathering gathering;

	if (to)
		to[0] = '\0';
	if (!tw_gathering_begin(&gathering, c, tw_limits.max_backtrace, false))
		return;
	tw_gather_current(&gathering, c, pc, sp, fp);
	for (unsigned int i = 0; i < gathering.count; i++)
		tw_history_add(gathering.frames[i].address, gathering.frames[i].place);
	tw_name_frames(&gathering, c, to, style);
}
