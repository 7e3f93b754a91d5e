/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes one ring's records, as runtime/shared/abi.h lays them out. No input makes it read out of bounds. */
#ifndef TW_RECORDING_STREAM_H
#define TW_RECORDING_STREAM_H

#include "common/event_expression.h"
#include "common/module_file.h"
#include "runtime/shared/abi.h"
#include "runtime/shared/format.h"

enum field_kind {
	FIELD_NUMBER = 'd',
	FIELD_UNSIGNED = 'u',
	FIELD_ADDRESS = 'x',
	FIELD_COUNTER = 'c',
	FIELD_STRING = 's',
	FIELD_STACK = 'k',
};

struct field {
	const char *name;
	enum field_kind kind;
	const struct event_expression
		*shown; /* gives its text, such as its flags' names; or NULL */
	bool is_place; /* in the kernel's code, and shown by name */
};

/* What a kernel event prints in place of its fields. */
struct event_line {
	const char *format;
	char types[TW_FORMAT_ARGS_MAX];
	struct expression_list arguments;
};

/* An event: a printf, or a record() with the format of its line. */
struct record_format {
	const char *text;
	const char *types; /* a letter for each argument, from tw_format_signature() */
	const char *name;
	struct VEC_OF(struct field) fields;
	const struct event_line *line; /* or NULL */
	bool is_named, has_stack, has_place;
	bool is_plain; /* its only conversions are %d and %s */
};

struct record_formats VEC_OF(struct record_format);

struct thread_name {
	uint64_t thread;
	char text[TW_NAME_SIZE];
};

struct stream {
	const struct record_formats *formats;
	const unsigned char *at, *end;
	uint64_t time, thread, process; /* of the current unit */
	bool damaged;
	struct thread_name names[TW_NAME_SLOTS];
};

struct record {
	uint64_t code;
	const char *bytes; /* of a text or a message */
	uint64_t size; /* or the count of a TW_RECORD_LOST */
	const struct record_format *format;
	union tw_value arguments[TW_FORMAT_ARGS_MAX];
};

/* False if the metadata is damaged. */
bool record_formats_init(struct record_formats *formats, struct arena *arena,
			 const struct metadata *metadata);

bool stream_next_long_unit(struct stream *stream);

/* At a unit that starts with three bytes of time. */
static inline unsigned stream_short_time(const struct stream *stream)
{
	return (stream->at[0] | stream->at[1] << 8 | stream->at[2] << 16) >> 1;
}

/* Reads the time that starts a unit; false if the stream has no more. */
static inline bool stream_next_unit(struct stream *stream)
{
	if (stream->end - stream->at < 3 || !(*stream->at & 1))
		return stream_next_long_unit(stream);
	stream->time += stream_short_time(stream);
	stream->at += 3;
	return true;
}

static inline bool stream_is_between_units(const struct stream *stream)
{
	return stream->at == stream->end || (*stream->at & 1) || *stream->at == TW_RECORD_TIME << 1;
}

/* False at the unit's end. */
bool stream_next_record(struct stream *stream, struct record *record);

/* The current thread's name, or "". */
static inline const char *stream_thread_name(const struct stream *stream)
{
	const struct thread_name *name = &stream->names[stream->thread % TW_NAME_SLOTS];

	return name->thread == stream->thread ? name->text : "";
}

#endif
