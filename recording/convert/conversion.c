// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/conversion.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/draft.h"
#include "common/file.h"
#include "recording/layout.h"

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

/* Not only its input: a forgotten name after -o makes the first part of a series the output. */
static bool spares_recordings(const char *path)
{
	struct recording_start start;
	int fd CLEANUP(close_fd) = -1;
	struct stat status;

	if (!path || stat(path, &status) || !S_ISREG(status.st_mode))
		return true;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return read(fd, &start, sizeof(start)) != sizeof(start) ||
	       memcmp(start.magic, RECORDING_MAGIC, sizeof(start.magic)) != 0 ||
	       complain("the output would overwrite the recording %s", path);
}

static bool write_output(struct conversion *conversion, const struct converter *converter)
{
	const char *path = conversion->output_path;
	struct draft draft CLEANUP(draft_drop) = {};
	bool fine;

	if (converter->makes_own_output)
		return path ? converter->write(conversion) :
			      complain("%s cannot go to the standard output; give -o",
				       converter->name);
	if (!path || draft_begin(&draft, conversion->arena, path))
		conversion->out = path ? fopen(draft.name, "we") : stdout;
	if (!conversion->out)
		return complain("cannot write %s: %s", path, strerror(errno));
	fine = converter->write(conversion);
	if ((ferror(conversion->out) | fclose(conversion->out)) || (fine && !draft_keep(&draft)))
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
	       spares_recordings(conversion->output_path) && write_output(conversion, converter);
	if (conversion->lost)
		fprintf(stderr, "WARNING: %" PRIu64 " event(s) were lost while recording\n",
			conversion->lost);
	if (recording->skipped)
		fprintf(stderr, "WARNING: %" PRIu64 " probe hit(s) were skipped while recording\n",
			recording->skipped);
	return recording_close(recording) && fine;
}
