// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/trace_events.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#define COMMON_FIELDS_SIZE 8
#define FIELDS_MAX 256
#define KEY_SIZE 256

/* The start of struct trace_event_fields, whose size varies. */
struct raw_field {
	uint64_t type, name;
	int32_t size, alignment, flags;
};

static const size_t field_strides[] = { 40, 32 };

/* In struct trace_event_call, without and with a list head in the struct trace_event before it. */
static const size_t print_format_offsets[] = { 64, 80 };

static bool memory_copy(const struct loaded_memory *memory, uint64_t address, void *to, size_t size)
{
	size_t available = 0;
	const char *bytes = memory->at(memory, address, &available);

	return bytes && size <= available && memcpy(to, bytes, size);
}

uint64_t memory_word(const struct loaded_memory *memory, uint64_t address)
{
	uint64_t word = 0;

	memory_copy(memory, address, &word, sizeof(word));
	return word;
}

const char *memory_string(const struct loaded_memory *memory, uint64_t pointer_address)
{
	size_t available = 0;
	const char *text = memory->at(memory, memory_word(memory, pointer_address), &available);

	return text && memchr(text, '\0', available) ? text : NULL;
}

const char *trace_event_system(const struct loaded_memory *memory, uint64_t call)
{
	const char *system =
		memory_string(memory, memory_word(memory, call + CALL_CLASS) + CLASS_SYSTEM);

	return system && !strpbrk(system, ":\n") ? system : "";
}

void trace_constants_read(struct arena *arena, const struct loaded_memory *memory, uint64_t start,
			  uint64_t end, struct table *constants)
{
	for (uint64_t at = start; at < end && memory_word(memory, at); at += sizeof(uint64_t)) {
		uint64_t map = memory_word(memory, at);
		const char *system = memory_string(memory, map),
			   *name = memory_string(memory, map + 8);

		if (system && name)
			table_put(arena, constants, arena_printf(arena, "%s %s", system, name),
				  arena_printf(arena, "%" PRId64,
					       (int64_t)memory_word(memory, map + 16)));
	}
}

/* Offsets follow from sizes and alignments, as when the kernel defines the fields. */
static bool describe_fields(const struct loaded_memory *memory, uint64_t at, size_t stride,
			    struct strbuf *out)
{
	uint64_t offset = COMMON_FIELDS_SIZE;
	struct raw_field field;

	for (int i = 0; i < FIELDS_MAX && memory_copy(memory, at, &field, sizeof(field));
	     i++, at += stride) {
		const char *type = memory_string(memory, at + offsetof(struct raw_field, type));
		const char *name = memory_string(memory, at + offsetof(struct raw_field, name)),
			   *bounds;

		if (!field.type)
			return true;
		if (!type || !name || field.size < 0 || field.alignment < 1)
			return false;
		bounds = strstr(type, "_loc ") ? "" : strchrnul(type, '[');
		offset = round_up(offset, field.alignment);
		strbuf_printf(out,
			      "\tfield:%.*s %s%s;\toffset:%" PRIu64 ";\tsize:%d;\tsigned:%d;\n",
			      (int)(strlen(type) - strlen(bounds)), type, name, bounds, offset,
			      field.size, field.flags & 1);
		offset += field.size;
	}
	return false;
}

static size_t token_length(const char *at)
{
	size_t length = 1;

	if (*at == '"') {
		while (at[length] && at[length] != '"')
			length += at[length] == '\\' && at[length + 1] ? 2 : 1;
		return length + !!at[length];
	}
	/* A member's name goes with what is before it. */
	if (starts_with(at, "->"))
		length++;
	else if (!isalnum((unsigned char)*at) && !strchr("_.", *at))
		return length;
	while (isalnum((unsigned char)at[length]) || at[length] == '_')
		length++;
	return length;
}

/* The kernel puts the values in as it starts. */
static void describe_printing(const char *format, const char *system, const struct table *constants,
			      struct strbuf *out)
{
	strbuf_puts(out, "\nprint fmt: ");
	for (size_t length; *format; format += length) {
		char key[KEY_SIZE];
		const char *value;

		length = token_length(format);
		snprintf(key, sizeof(key), "%s %.*s", system, (int)length, format);
		value = table_get(constants, key);
		strbuf_add(out, value ?: format, value ? strlen(value) : length);
	}
	strbuf_putc(out, '\n');
}

static const char *print_format_of(const struct loaded_memory *memory, uint64_t call)
{
	for (size_t i = 0; i < ARRAY_SIZE(print_format_offsets); i++) {
		const char *format = memory_string(memory, call + print_format_offsets[i]);

		if (format && *format == '"')
			return format;
	}
	return NULL;
}

void trace_event_describe(const struct loaded_memory *memory, uint64_t call, const char *name,
			  const struct table *constants, struct strbuf *out)
{
	uint64_t fields =
		memory_word(memory, memory_word(memory, call + CALL_CLASS) + CLASS_FIELDS);
	const char *format = print_format_of(memory, call);

	for (size_t i = 0; format && i < ARRAY_SIZE(field_strides); i++) {
		STRBUF(text);

		if (!describe_fields(memory, fields, field_strides[i], &text))
			continue;
		describe_printing(format, trace_event_system(memory, call), constants, &text);
		strbuf_add(out, name, strlen(name) + 1);
		strbuf_add(out, text.data, text.length + 1);
		return;
	}
}

struct table trace_events_index(struct arena *arena, const char *text, size_t size)
{
	struct table formats = {};

	for (const char *name = text, *format; name < text + size;
	     name = format + strlen(format) + 1) {
		format = name + strlen(name) + 1;
		table_put(arena, &formats, name, format);
	}
	return formats;
}
