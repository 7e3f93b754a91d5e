// SPDX-License-Identifier: GPL-2.0-or-later
/* The requests of shared/stack_abi.h. Process context; what they read never changes. */
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "user/private.h"

#define TW_FRAME_TEXT_MAX 8192

static long tw_request_stack_status(struct tw_stack_status __user *argument)
{
	struct tw_stack_status status = {
		.token_prefix = tw_store->token_prefix,
		.late_stacks = atomic_long_read(&tw_user_counts.late_stacks),
		.cut_stacks = atomic_long_read(&tw_user_counts.cut_stacks),
		.depth_limit = tw_stack_depth(tw_limits.max_whole_stack),
		.unstored_stacks = atomic_long_read(&tw_user_counts.unstored_stacks),
		.native_stacks = atomic_long_read(&tw_user_counts.native_stacks),
	};

	return copy_to_user(argument, &status, sizeof(status)) ? -EFAULT : 0;
}

/* Adds to the answer as far as there is room, and counts all of it. */
static int tw_answer_add(const struct tw_stack_request *request, u64 *size, const void *bytes,
			 size_t count)
{
	*size += count;
	if (*size > request->size)
		return 0;
	return copy_to_user(u64_to_user_ptr(request->address + *size - count), bytes, count) ?
		       -EFAULT :
		       0;
}

static int tw_answer_text(const struct tw_stack_request *request, struct tw_stored *stack,
			  u64 *size)
{
	enum tw_user_style style = TW_TOKEN_STYLE(request->token);
	unsigned int first = TW_TOKEN_FIRST(request->token), count = tw_stored_count(stack);
	char *text = kmalloc(TW_FRAME_TEXT_MAX, GFP_KERNEL);
	int error = text ? 0 : -ENOMEM;

	for (unsigned int i = first; i < count && !error; i++) {
		struct tw_stack_frame frame = tw_stored_frames(
			stack)[style == TW_STYLE_FOLDED ? count - 1 - (i - first) : i];

		if (i > first && !tw_style_has_lines(style))
			error = tw_answer_add(request, size, style == TW_STYLE_FOLDED ? ";" : " ",
					      1);
		error = error ?:
				tw_answer_add(
					request, size, text,
					tw_describe_frame(text, TW_FRAME_TEXT_MAX, frame, style));
	}
	kfree(text);
	return error;
}

/* staprun names generated code by itself, once it has been told of it. */
static bool tw_frame_is_known(u64 place, bool may_wait)
{
	if (TW_PLACE_KIND(place) == TW_FRAME_GENERATED)
		place = TW_PLACE(TW_FRAME_FILE, TW_PLACE_FILE(place), 0);
	return tw_place_is_ready(place, may_wait);
}

/* One that is waited for and does not come is given as far as it is known. */
static long tw_request_stack(struct tw_stack_request __user *argument, bool as_text)
{
	struct tw_stack_request request;
	struct tw_stored *stack, *whole;
	bool is_known;
	u64 size = 0;
	int error;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	stack = tw_stack_of_token(request.token);
	if (!stack)
		return -ENOENT;
	whole = tw_stack_finished(stack, request.wait);
	is_known = whole;
	stack = whole ?: stack;
	for (unsigned int i = 0; i < tw_stored_count(stack); i++)
		is_known &= tw_frame_is_known(tw_stored_frames(stack)[i].place, request.wait);
	if (!is_known && !request.wait)
		return -EAGAIN;
	error = as_text ? tw_answer_text(&request, stack, &size) :
			  tw_answer_add(&request, &size, stack->words, stack->size);
	if (error || put_user(size, &argument->size))
		return error ?: -EFAULT;
	return size > request.size ? -E2BIG : 0;
}

static void tw_name_script_frame(struct tw_frame_name *answer)
{
	const struct tw_stored *stored = tw_store_item(answer->frame.address);
	const struct tw_script_name *name = stored ? (const void *)stored->words : NULL;

	if (!stored || stored->kind != TW_STORED_SCRIPT_FRAME)
		return;
	answer->line = name->line;
	strscpy(answer->name, name->text, sizeof(answer->name));
	strscpy(answer->file, name->text + strlen(name->text) + 1, sizeof(answer->file));
}

static void tw_name_any_frame(struct tw_frame_name *answer)
{
	u64 place =
		answer->frame.place ?: tw_history_get(answer->frame.address) & ~TW_PLACE_AMBIGUOUS;
	struct tw_user_names names;

	BUILD_BUG_ON(sizeof(answer->name) < KSYM_SYMBOL_LEN);
	answer->frame.place = place;
	tw_frame_is_known(place, true);
	names = tw_names_at(place);
	strscpy(answer->name, names.symbol ?: "", sizeof(answer->name));
	strscpy(answer->file, names.module ?: "", sizeof(answer->file));
	if (TW_PLACE_KIND(place) == TW_FRAME_KERNEL)
		sprint_symbol_no_offset(answer->name,
					answer->frame.address - !!(place & TW_PLACE_AFTER_CALL));
	else if (TW_PLACE_KIND(place) == TW_FRAME_SCRIPT)
		tw_name_script_frame(answer);
}

static long tw_request_frame_name(struct tw_frame_name __user *argument)
{
	struct tw_frame_name *answer = kzalloc(sizeof(*answer), GFP_KERNEL);
	long error = answer ? -EFAULT : -ENOMEM;

	if (answer && !copy_from_user(&answer->frame, &argument->frame, sizeof(answer->frame))) {
		tw_name_any_frame(answer);
		error = copy_to_user(argument, answer, sizeof(*answer)) ? -EFAULT : 0;
	}
	kfree(answer);
	return error;
}

static long tw_stack_request(unsigned int request, unsigned long number)
{
	void __user *argument = (void __user *)number;

	if (!READ_ONCE(tw_store))
		return -ENOTTY;
	switch (request) {
	case TW_IOC_STACK_STATUS:
		return tw_request_stack_status(argument);
	case TW_IOC_STACK_TEXT:
	case TW_IOC_STACK_FRAMES:
		return tw_request_stack(argument, request == TW_IOC_STACK_TEXT);
	case TW_IOC_FRAME_NAME:
		return tw_request_frame_name(argument);
	case TW_IOC_GENERATED_RENEW:
		return number < TW_USER_FILES_MAX ?
			       atomic_inc_return(&tw_images[number].generation) & INT_MAX :
			       -EINVAL;
	default:
		return -ENOTTY;
	}
}
