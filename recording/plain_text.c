// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/plain_text.h"

#define NUMBER_TEXT_MAX 24

struct cursors {
	const unsigned char *from, *from_end;
	char *to, *to_end;
};

static inline bool copy_number(struct cursors *at)
{
	char digits[2 * NUMBER_TEXT_MAX], *first = digits + NUMBER_TEXT_MAX;
	uint64_t zigzag, size;

	if (at->from_end - at->from < TW_VARINT_MAX)
		return false;
	zigzag = *at->from & 0x7f;
	for (unsigned shift = 7; *at->from++ & 0x80; shift += 7) {
		if (shift >= 64)
			return false;
		zigzag |= (uint64_t)(*at->from & 0x7f) << shift;
	}
	size = (zigzag >> 1) + (zigzag & 1);
	for (; size >= 10; size /= 10)
		*--first = (char)('0' + size % 10);
	*--first = (char)('0' + size);
	if (zigzag & 1)
		*--first = '-';
	memcpy(at->to, first, NUMBER_TEXT_MAX);
	at->to += digits + NUMBER_TEXT_MAX - first;
	return true;
}

static inline bool copy_string(struct cursors *at)
{
	char *end =
		memccpy(at->to, at->from, '\0', MIN(at->to_end - at->to, at->from_end - at->from));

	if (!end)
		return false;
	at->from += end - at->to;
	at->to = end - 1;
	return true;
}

static inline bool copy_record(struct cursors *at, const char *format)
{
	for (; *format; format++) {
		if (at->to >= at->to_end)
			return false;
		if (*format != '%')
			*at->to++ = *format;
		else if (!(*++format == 's' ? copy_string(at) : copy_number(at)))
			return false;
	}
	return true;
}

static inline bool enter_short_unit(struct stream *stream, uint64_t until)
{
	if (stream->end - stream->at < 3 || stream->time + stream_short_time(stream) > until)
		return false;
	return stream_next_unit(stream);
}

void stream_print_plain(struct stream *stream, struct tw_sink *sink, uint64_t until)
{
	const struct record_formats formats = *stream->formats;
	struct cursors at = { .from_end = stream->end,
			      .to = sink->at,
			      .to_end = sink->end - NUMBER_TEXT_MAX };

	while (stream->at < at.from_end) {
		/* Only a code that takes one byte is in range. */
		unsigned number =
			(unsigned)(*(const signed char *)stream->at >> 1) - TW_RECORD_FORMAT;

		if (*stream->at & 1) {
			if (!enter_short_unit(stream, until))
				return;
			continue;
		}
		at.from = stream->at + 1;
		if (number >= formats.count || !formats.items[number].is_plain ||
		    !copy_record(&at, formats.items[number].text))
			return;
		stream->at = at.from;
		sink->at = at.to;
	}
}
