// SPDX-License-Identifier: GPL-2.0-or-later
/* A JSON object on a line for each event. */
#include "recording/convert/escape.h"
#include "recording/convert/formats.h"
#include "recording/convert/rows.h"

bool convert_to_jsonl(struct conversion *conversion)
{
	FILE *out = conversion->out;
	ROWS(rows, conversion);
	STRBUF(text);

	while (rows_next(rows)) {
		const struct event *event = &rows->event;

		fprintf(out,
			"{\"time\":%" PRIu64 ",\"cpu\":%d,\"pid\":%" PRIu64 ",\"tid\":%" PRIu64
			",\"comm\":",
			event->time, event->cpu, event->process, event->thread);
		write_json_text(out, event->thread_name);
		fputs_unlocked(",\"event\":", out);
		write_json_text(out, rows->type->name);
		fputs_unlocked(",\"fields\":", out);
		write_json_fields(out, rows, false);
		if ((!rows->type->is_named || rows->type->line) && event_text(event, &text)) {
			fputs_unlocked(",\"text\":", out);
			write_json_string(out, strbuf_text(&text), text.length);
		}
		fputs_unlocked("}\n", out);
	}
	return true;
}
