// SPDX-License-Identifier: GPL-2.0-or-later
#include "staprun/stream.h"

bool record_formats_init(struct record_formats *formats, struct arena *arena,
			 const struct strings *texts)
{
	*formats = (struct record_formats){};
	vec_for_each(text, texts) {
		char types[TW_FORMAT_ARGS_MAX];
		int count = tw_format_signature(text, types);

		if (count < 0)
			return false;
		vec_push(arena, formats,
			 (struct record_format){ text, arena_strndup(arena, types, count) });
	}
	return true;
}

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

bool stream_next_unit(struct stream *stream)
{
	const unsigned char *at = stream->at;

	if (at == stream->end)
		return false;
	if (*at == TW_RECORD_TIME << 1) {
		stream->at++;
		stream->time = read_varint(stream);
		return !stream->damaged;
	}
	if (!(*at & 1) || stream->end - at < 3)
		return damaged(stream);
	stream->time += (at[0] | at[1] << 8 | at[2] << 16) >> 1;
	stream->at += 3;
	return true;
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

bool stream_next_record(struct stream *stream, struct record *record)
{
	for (;;) {
		if (stream->at == stream->end || *stream->at & 1 ||
		    *stream->at == TW_RECORD_TIME << 1)
			return false;
		record->code = read_varint(stream) >> 1;
		if (record->code != TW_RECORD_THREAD)
			break;
		stream->thread = read_varint(stream);
		stream->process = read_varint(stream);
	}
	if (record->code >= TW_RECORD_FORMAT)
		return read_arguments(stream, record);
	record->size = read_varint(stream);
	if (record->code == TW_RECORD_LOST)
		return !stream->damaged;
	if (stream->damaged || record->size > (uint64_t)(stream->end - stream->at))
		return damaged(stream);
	record->bytes = (const char *)stream->at;
	stream->at += record->size;
	return true;
}
