// SPDX-License-Identifier: GPL-2.0-or-later
/* A pattern and a subject, each with a NUL, then numbers. The pattern is a format and a regex. */
#include <assert.h>

#include "../target.h"
#include "runtime/shared/format.h"
#include "runtime/lib/regex.c"
#include "sema/regex.h"

#define STRING_SIZE 64
#define GROUPS_TRIED 4

const struct tw_limits tw_limits = { .string_size = STRING_SIZE };

void tw_error(struct tw_context *c, const char *format, ...)
{
	c->last_error = format;
}

bool tw_charge_always(struct tw_context *c, unsigned long steps)
{
	return true;
}

struct counting_sink {
	struct tw_sink sink;
	char *start;
	size_t drained;
};

static void drain(struct tw_sink *sink)
{
	struct counting_sink *counting = container_of(sink, struct counting_sink, sink);

	counting->drained += sink->at - counting->start;
	sink->at = counting->start;
}

static int read_byte(struct tw_sink *sink, unsigned long address)
{
	return address & 0x100 ? -1 : (int)(address & 0xff);
}

/* The arguments are exactly those that the signature lists, so the two must agree. */
static void try_format(struct arena *arena, const char *format, const char *subject,
		       struct input *numbers)
{
	char types[TW_FORMAT_ARGS_MAX], *text = arena_alloc(arena, STRING_SIZE);
	int count = tw_format_signature(format, types);
	struct tw_sink cut = { text, text + STRING_SIZE, NULL, read_byte };
	struct counting_sink whole = { { text, text + STRING_SIZE, drain, read_byte }, text };
	union tw_value *arguments;

	if (count < 0)
		return;
	arguments = arena_alloc(arena, count * sizeof(*arguments));
	for (int i = 0; i < count; i++)
		arguments[i] =
			types[i] == 's' ?
				(union tw_value){ .string = subject } :
				(union tw_value){ (long)input_number(numbers, sizeof(long)) };
	tw_format(&cut, format, arguments);
	tw_format(&whole.sink, format, arguments);
	drain(&whole.sink);
	REQUIRE((size_t)(cut.at - text) == MIN(whole.drained, STRING_SIZE));
}

static void try_regex(struct arena *arena, const char *pattern, const char *subject)
{
	const struct regex *compiled = regex_compile(arena, pattern);
	struct tw_regex regex = { NULL, compiled->sets.items, (int)compiled->steps.count,
				  compiled->group_count };
	char *text = arena_alloc(arena, STRING_SIZE), *group = arena_alloc(arena, STRING_SIZE);
	struct tw_context context = {};

	if (compiled->error)
		return;
	regex.steps =
		arena_copy(arena, compiled->steps.items, regex.step_count * sizeof(*regex.steps));
	context.frames = arena_alloc(arena, sizeof(struct tw_run_state) + 2 * STRING_SIZE +
						    regex.step_count * TW_REGEX_STEP_ROOM);
	strncpy(text, subject, STRING_SIZE - 1);
	if (!tw_regex_match(&context, &regex, text))
		return;
	for (int i = 0; i < MIN(regex.group_count, GROUPS_TRIED); i++) {
		tw_regex_group(&context, group, i);
		REQUIRE(!context.last_error && strstr(text, group));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct input input = { data, size };
	const char *pattern = input_text(&input, &arena), *subject = input_text(&input, &arena);

	try_format(&arena, pattern, subject, &input);
	try_regex(&arena, pattern, subject);
	return 0;
}
