// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/frames.h"

#include "recording/source_name.h"
#include "recording/stack_symbols.h"

static void add_name(struct frames *frames, const char *name, size_t length)
{
	if (!length || frames->count == FRAMES_MAX)
		return;
	frames->starts[frames->count++] = frames->names.length;
	strbuf_add(&frames->names, name, length);
	strbuf_add(&frames->names, "", 1);
}

static void add_folded(struct frames *frames, const char *names)
{
	for (size_t length; *names; names += length + !!names[length]) {
		length = strcspn(names, ";");
		add_name(frames, names, length);
	}
}

/* A line of print_backtrace()'s kind is " 0xADDRESS : name+0x1/0x2 [module]". */
static void add_frame(struct frames *frames, const struct recording *recording, uint64_t process,
		      const char *text, size_t length)
{
	const char *colon = memmem(text, length, " : ", 3), *offset, *name, *word;
	struct arena arena CLEANUP(arena_deinit) = {};
	char key[STACK_KEY_SIZE];
	uint64_t address;
	STRBUF(copy);

	name = colon ? colon + 3 : text + MIN(strspn(text, " "), length);
	length -= name - text;
	offset = memmem(name, length, "+0x", 3);
	strbuf_add(&copy, name, offset && offset > name ? (size_t)(offset - name) : length);
	word = strbuf_text(&copy);
	name = starts_with(word, "0x") && stack_next_address(&word, &address) ?
		       table_get(recording->symbols,
				 stack_symbol_key(key, address_is_kernels(address) ? 0 : process,
						  address)) :
		       NULL;
	if (name && strchr(name, ';')) {
		add_folded(frames, name);
		return;
	}
	name = name ?: strbuf_text(&copy);
	if (starts_with(name, "_Z") || starts_with(name, "_R"))
		name = source_name(&arena, name);
	add_name(frames, name, strlen(name));
}

void frames_add_stack(struct frames *frames, const struct recording *recording,
		      const struct event *event, unsigned argument)
{
	const char *stack = event->record->arguments[argument].string, *end = stack + strlen(stack);
	int separator = strchr(stack, '\n') ? '\n' : strchr(stack, ';') ? ';' : ' ';

	if (!frames->count)
		frames->names.length = 0;
	if (event->stack_names && event->stack_names[argument]) {
		add_folded(frames, event->stack_names[argument]);
		return;
	}
	while (separator == ';' && stack < end) {
		size_t length = strcspn(stack, ";");

		add_frame(frames, recording, event->process, stack, length);
		stack += length + 1;
	}
	while (stack < end) {
		const char *before = memrchr(stack, separator, end - stack);
		const char *start = before ? before + 1 : stack;

		add_frame(frames, recording, event->process, start, end - start);
		end = before ?: stack;
	}
}

static bool is_kernels(struct field field, const char *stack)
{
	uint64_t address;

	return stack_next_address(&stack, &address) ? address_is_kernels(address) :
						      field.name[0] != 'u';
}

void frames_of_event(struct frames *frames, const struct recording *recording,
		     const struct event *event)
{
	const struct record *record = event->record;

	frames->count = 0;
	for (int kernels = 0; kernels < 2; kernels++) {
		vec_for_each(field, &record->format->fields) {
			const char *stack = record->arguments[field_at].string;

			if (field.kind == FIELD_STACK && is_kernels(field, stack) == kernels)
				frames_add_stack(frames, recording, event, field_at);
		}
	}
}

void frames_deinit(struct frames *frames)
{
	strbuf_deinit(&frames->names);
}
