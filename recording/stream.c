// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/stream.h"

static bool damaged(struct stream *stream)
{
	stream->damaged = true;
	stream->at = stream->end;
	return false;
}

static inline uint64_t read_varint(struct stream *stream)
{
	uint64_t value = 0;

	for (unsigned shift = 0; stream->at < stream->end && shift < 64; shift += 7) {
		unsigned char byte = *stream->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	return damaged(stream);
}

bool stream_next_long_unit(struct stream *stream)
{
	if (stream->at == stream->end)
		return false;
	if (*stream->at++ != TW_RECORD_TIME << 1)
		return damaged(stream);
	stream->time = read_varint(stream);
	return !stream->damaged;
}

static bool read_arguments(struct stream *stream, struct record *record)
{
	union tw_value *argument = record->arguments;

	if (record->code - TW_RECORD_FORMAT >= stream->formats->count)
		return damaged(stream);
	record->format = &stream->formats->items[record->code - TW_RECORD_FORMAT];
	for (const char *type = record->format->types; *type; type++, argument++) {
		if (*type == 's') {
			const unsigned char *end =
				memchr(stream->at, '\0', stream->end - stream->at);

			if (!end)
				return damaged(stream);
			argument->string = (const char *)stream->at;
			stream->at = end + 1;
		} else {
			uint64_t zigzag = read_varint(stream);

			argument->number = (long)(zigzag >> 1 ^ -(zigzag & 1));
		}
	}
	return !stream->damaged;
}

static bool read_bytes(struct stream *stream, struct record *record)
{
	record->size = read_varint(stream);
	if (stream->damaged || record->size > (uint64_t)(stream->end - stream->at))
		return damaged(stream);
	record->bytes = (const char *)stream->at;
	stream->at += record->size;
	return true;
}

bool stream_next_record(struct stream *stream, struct record *record)
{
	while (!stream_is_between_units(stream)) {
		record->code = read_varint(stream) >> 1;
		if (record->code >= TW_RECORD_FORMAT)
			return read_arguments(stream, record);
		if (record->code == TW_RECORD_LOST) {
			record->size = read_varint(stream);
			return !stream->damaged;
		}
		if (record->code == TW_RECORD_THREAD) {
			stream->thread = read_varint(stream);
			stream->process = read_varint(stream);
		} else if (record->code != TW_RECORD_NAME) {
			return read_bytes(stream, record);
		} else if (read_bytes(stream, record)) {
			struct thread_name *name = &stream->names[stream->thread % TW_NAME_SLOTS];

			*name = (struct thread_name){ stream->thread };
			memcpy(name->text, record->bytes, MIN(record->size, TW_NAME_SIZE - 1));
		}
	}
	return false;
}
