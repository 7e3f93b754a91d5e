// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/user/stack_names.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "common/file.h"
#include "recording/source_name.h"
#include "recording/stack_tokens.h"

#define FOLLOW_SECONDS 0.04
#define FIRST_ANSWER_SIZE 16384

struct stack_names *stack_names_open(int control)
{
	struct tw_stack_status status;
	struct stack_names *names;

	if (ioctl(control, TW_IOC_STACK_STATUS, &status))
		return NULL;
	names = xcalloc(1, sizeof(*names));
	names->control = control;
	names->token_prefix = status.token_prefix;
	return names;
}

void code_source_free(struct code_source *source)
{
	if (!source)
		return;
	if (source->map)
		perf_map_close(source->map);
	user_elf_close(&source->file);
	arena_deinit(&source->arena);
	free(source);
}

void stack_names_close(struct stack_names *names)
{
	if (!names)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(names->sources); i++)
		code_source_free(names->sources[i]);
	arena_deinit(&names->arena);
	free(names->answer);
	free(names);
}

void stack_names_add_source(struct stack_names *names, unsigned number, struct code_source *source)
{
	if (names && number < ARRAY_SIZE(names->sources) && !atomic_load(&names->sources[number])) {
		atomic_store(&names->sources[number], source);
		atomic_fetch_add(&names->map_count, !!source->map);
	} else {
		code_source_free(source);
	}
}

static struct code_source *source_of(struct stack_names *names, unsigned number)
{
	return number < ARRAY_SIZE(names->sources) ? atomic_load(&names->sources[number]) : NULL;
}

static void follow_map(struct stack_names *names, unsigned number)
{
	struct code_source *source = source_of(names, number);

	if (source && source->map && perf_map_follow(source->map))
		ioctl(names->control, TW_IOC_GENERATED_RENEW, (unsigned long)number);
}

void stack_names_follow(struct stack_names *names)
{
	if (!names || !atomic_load(&names->map_count) ||
	    monotonic_seconds() - names->followed_at < FOLLOW_SECONDS)
		return;
	for (unsigned number = 0; number < ARRAY_SIZE(names->sources); number++)
		follow_map(names, number);
	names->followed_at = monotonic_seconds();
}

/* A folded stack is one line, and its semicolons part frames. */
static void add_name(struct strbuf *out, const char *name)
{
	if (out->length)
		strbuf_putc(out, ';');
	for (const unsigned char *at = (const unsigned char *)name; *at; at++)
		strbuf_putc(out, *at == ';' ? ':' : *at < ' ' ? ' ' : *at);
}

static void name_in_file(struct stack_names *names, const struct tw_frame_name *answer,
			 struct strbuf *out)
{
	uint64_t place = answer->frame.place;
	struct code_source *source = source_of(names, TW_PLACE_FILE(place));
	struct arena arena CLEANUP(arena_deinit) = {};
	struct strings inlined = {};

	if (*answer->name)
		add_name(out, source_name(&arena, answer->name));
	else
		add_name(out, arena_printf(&arena, *answer->file == '[' ? "%s" : "[%s]",
					   *answer->file ? path_base(answer->file) : "unknown"));
	if (source && !source->map)
		inlined = inlines_at(&source->inlines,
				     TW_PLACE_OFFSET(place) - !!(place & TW_PLACE_AFTER_CALL));
	vec_for_each(name, &inlined)
		add_name(out, source_name(&arena, name));
}

/* NULL if its map has no line for it yet. */
static const char *name_of_generated(struct stack_names *names, struct tw_stack_frame frame)
{
	uint64_t address = frame.address - !!(frame.place & TW_PLACE_AFTER_CALL);
	struct code_source *source = source_of(names, TW_PLACE_FILE(frame.place));
	const char *name;

	if (!source || !source->map)
		return NULL;
	name = perf_map_name(source->map, address, TW_PLACE_OFFSET(frame.place));
	if (name)
		return name;
	follow_map(names, TW_PLACE_FILE(frame.place));
	return perf_map_name(source->map, address, TW_PLACE_OFFSET(frame.place));
}

/* Returns whether the name will stay as it is. */
static bool name_frame(struct stack_names *names, const struct tw_frame_name *answer,
		       struct strbuf *out)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	const char *name = NULL;

	switch (TW_PLACE_KIND(answer->frame.place)) {
	case TW_FRAME_FILE:
		name_in_file(names, answer, out);
		return true;
	case TW_FRAME_GENERATED:
		name = name_of_generated(names, answer->frame);
		add_name(out, name ?: "[unknown]");
		return name;
	case TW_FRAME_KERNEL:
		name = source_name(&arena, answer->name);
		break;
	case TW_FRAME_SCRIPT:
		if (*answer->name)
			name = arena_printf(&arena, "%s (%s:%llu)", answer->name, answer->file,
					    answer->line);
		break;
	case TW_FRAME_CUT:
		name = "[truncated]";
		break;
	default:
		break;
	}
	add_name(out, name ?: "[unknown]");
	return true;
}

/* The names at @frame, folded. With no place, NULL unless a stack has given its address. */
static const char *names_of(struct stack_names *names, struct tw_stack_frame frame, bool is_address)
{
	struct tw_frame_name answer;
	const char *known;
	char key[40];
	STRBUF(text);

	snprintf(key, sizeof(key), "%llx %llx", frame.address, frame.place);
	known = table_get(&names->frames, key);
	if (known)
		return known;
	if (!is_address && !frame.place)
		return "[unknown]";
	answer = (struct tw_frame_name){ .frame = frame };
	ioctl(names->control, TW_IOC_FRAME_NAME, &answer);
	if (!answer.frame.place)
		return NULL;
	if (!name_frame(names, &answer, &text))
		return "[unknown]";
	known = strbuf_finish(&text, &names->arena);
	table_put(&names->arena, &names->frames, arena_strdup(&names->arena, key), known);
	return known;
}

const char *stack_names_at(struct stack_names *names, uint64_t address)
{
	return names ? names_of(names, (struct tw_stack_frame){ .address = address }, true) : NULL;
}

/* The answer stays until the next request. */
static enum token_answer ask(struct stack_names *names, unsigned long code,
			     struct tw_stack_request *request)
{
	if (TW_TOKEN_PREFIX(request->token) != names->token_prefix)
		return TOKEN_IS_NONE;
	request->size = MAX(names->answer_size, FIRST_ANSWER_SIZE);
	do {
		if (request->size > names->answer_size)
			names->answer = xrealloc(names->answer, names->answer_size = request->size);
		request->address = (uintptr_t)names->answer;
		if (!ioctl(names->control, code, request))
			return TOKEN_IS_KNOWN;
	} while (errno == E2BIG);
	return errno == EAGAIN ? TOKEN_IS_LATE : TOKEN_IS_NONE;
}

enum token_answer stack_names_folded(struct stack_names *names, uint64_t token, bool wait,
				     struct strbuf *out)
{
	struct tw_stack_request request = { .token = token, .wait = wait };
	enum token_answer answer = ask(names, TW_IOC_STACK_FRAMES, &request);
	const struct tw_stack_frame *frames = names->answer;

	for (size_t i = answer == TOKEN_IS_KNOWN ? request.size / sizeof(*frames) : 0; i-- > 0;) {
		strbuf_puts(out, names_of(names, frames[i], false));
		if (i)
			strbuf_putc(out, ';');
	}
	return answer;
}

enum token_answer stack_names_text(struct stack_names *names, uint64_t token, bool wait,
				   struct strbuf *out)
{
	struct tw_stack_request request = { .token = token, .wait = wait };
	enum token_answer answer;

	if (TW_TOKEN_STYLE(token) == TW_STYLE_WHOLE)
		return stack_names_folded(names, token, wait, out);
	answer = ask(names, TW_IOC_STACK_TEXT, &request);
	if (answer == TOKEN_IS_KNOWN)
		strbuf_add(out, names->answer, request.size);
	return answer;
}

size_t stack_names_expand(struct stack_names *names, const char *text, size_t length, bool wait,
			  struct strbuf *out)
{
	const char *end = text + length, *done = text, *at;
	uint64_t token;

	for (; (at = stack_token_find(done, end - done, &token)); done = at + TW_TOKEN_LENGTH) {
		enum token_answer answer;

		strbuf_add(out, done, at - done);
		answer = stack_names_text(names, token, wait, out);
		if (answer == TOKEN_IS_LATE)
			return at - text;
		if (answer == TOKEN_IS_NONE)
			strbuf_add(out, at, TW_TOKEN_LENGTH);
	}
	strbuf_add(out, done, end - done);
	return length;
}
