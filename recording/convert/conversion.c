// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/conversion.h"

#include <errno.h>
#include <sys/stat.h>

struct text_sink {
	struct tw_sink sink;
	struct strbuf *text;
	char buffer[256];
};

static void drain(struct tw_sink *sink)
{
	struct text_sink *to = container_of(sink, struct text_sink, sink);

	strbuf_add(to->text, to->buffer, sink->at - to->buffer);
	sink->at = to->buffer;
}

bool event_text(const struct event *event, struct strbuf *text)
{
	const struct record *record = event->record;
	struct text_sink to;

	text->length = 0;
	if (record->code == TW_RECORD_TEXT)
		strbuf_add(text, record->bytes, record->size);
	if (record->code < TW_RECORD_FORMAT)
		return record->code == TW_RECORD_TEXT;
	to.sink = (struct tw_sink){ .at = to.buffer,
				    .end = to.buffer + sizeof(to.buffer),
				    .drain = drain };
	to.text = text;
	tw_format(&to.sink, record->format->text, record->arguments);
	drain(&to.sink);
	return true;
}

bool conversion_next(struct conversion *conversion, struct event *event)
{
	const struct record *record;

	do {
		if ((conversion->out && ferror_unlocked(conversion->out)) ||
		    !recording_next(&conversion->recording, event))
			return false;
		record = event->record;
	} while (record->code > TW_RECORD_COMMAND && record->code < TW_RECORD_FORMAT);
	if (conversion->rewound)
		return true;
	if (record->code == TW_RECORD_LOST)
		conversion->lost += record->size;
	if (record->code == TW_RECORD_WARNING || record->code == TW_RECORD_ERROR)
		fprintf(stderr, "%s: %.*s\n", record->code == TW_RECORD_ERROR ? "ERROR" : "WARNING",
			(int)record->size -
				(record->size && record->bytes[record->size - 1] == '\n'),
			record->bytes);
	return true;
}

void conversion_rewind(struct conversion *conversion)
{
	recording_rewind(&conversion->recording);
	conversion->rewound = true;
}

static bool spares_input(const struct conversion *conversion)
{
	struct stat output, input;

	if (!conversion->output_path || stat(conversion->output_path, &output))
		return true;
	vec_for_each(path, &conversion->paths)
		if (!stat(path, &input) && input.st_dev == output.st_dev &&
		    input.st_ino == output.st_ino)
			return complain("the output would overwrite the recording %s", path);
	return true;
}

static bool write_output(struct conversion *conversion, const struct converter *converter)
{
	const char *path = conversion->output_path;
	bool fine;

	if (converter->makes_own_output)
		return path ? converter->write(conversion) :
			      complain("%s cannot go to the standard output; give -o",
				       converter->name);
	conversion->out = path ? fopen(path, "we") : stdout;
	if (!conversion->out)
		return complain("cannot write %s: %s", path, strerror(errno));
	fine = converter->write(conversion);
	if (ferror(conversion->out) | fclose(conversion->out))
		return complain("cannot write %s: %s", path ?: "the output", strerror(errno));
	return fine;
}

bool conversion_run(struct conversion *conversion, const struct converter *converter)
{
	struct recording *recording = &conversion->recording;
	bool fine;

	if (!conversion->paths.count)
		return complain("give a file to read; --help lists the options");
	if (conversion->output_path && streq(conversion->output_path, "-"))
		conversion->output_path = NULL;
	fine = recording_open(recording, conversion->arena, &conversion->paths,
			      conversion->is_one_run) &&
	       spares_input(conversion) && write_output(conversion, converter);
	if (conversion->lost)
		fprintf(stderr, "WARNING: %" PRIu64 " event(s) were lost while recording\n",
			conversion->lost);
	if (recording->skipped)
		fprintf(stderr, "WARNING: %" PRIu64 " probe hit(s) were skipped while recording\n",
			recording->skipped);
	return recording_close(recording) && fine;
}
