/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes one ring's records, as runtime/abi.h lays them out. No input makes it read out of bounds. */
#ifndef TW_STAPRUN_STREAM_H
#define TW_STAPRUN_STREAM_H

#include "common/vec.h"
#include "runtime/abi.h"
#include "runtime/format.h"

struct record_format {
	const char *text;
	const char *types; /* a letter for each argument, from tw_format_signature() */
};

struct record_formats VEC_OF(struct record_format);

struct stream {
	const struct record_formats *formats;
	const unsigned char *at, *end;
	uint64_t time, thread, process; /* of the current unit */
	bool damaged;
};

struct record {
	uint64_t code;
	const char *bytes; /* of a text or a message */
	uint64_t size; /* or the count of a TW_RECORD_LOST */
	const struct record_format *format;
	union tw_value arguments[TW_FORMAT_ARGS_MAX];
};

/* False if one is not a valid format. */
bool record_formats_init(struct record_formats *formats, struct arena *arena,
			 const struct strings *texts);

/* Reads the time that starts a unit; false if the stream has no more. */
bool stream_next_unit(struct stream *stream);

/* False at the unit's end. */
bool stream_next_record(struct stream *stream, struct record *record);

#endif
