// SPDX-License-Identifier: GPL-2.0-or-later
/* A format, a NUL, and then a ring's bytes: through the decoder and the formatter. */
#include "staprun/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	const char *format = arena_strndup(&arena, (const char *)data, size);
	struct record_formats formats;
	struct stream stream = { &formats, data + MIN(strlen(format) + 1, size), data + size };
	struct record record;
	char text[300];

	if (!record_formats_init(&formats, &arena, &(struct strings){ &format, 1 }))
		return 0;
	while (stream_next_unit(&stream))
		while (stream_next_record(&stream, &record))
			if (record.code >= TW_RECORD_FORMAT)
				tw_format(&(struct tw_sink){ text, text + sizeof(text) },
					  record.format->text, record.arguments);
	return 0;
}
