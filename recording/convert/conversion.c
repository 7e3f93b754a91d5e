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
	record_write_line(&to.sink, record, &event->text_maker);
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

enum file_kind { FILE_OTHER, FILE_RECORDING, FILE_NOT_A_RECORDING };

/* A pipe cannot be looked at. */
static enum file_kind kind_of(const char *path)
{
	struct recording_start start;
	int fd CLEANUP(close_fd) = -1;
	struct stat status;
	ssize_t got;

	if (!path || stat(path, &status) || !S_ISREG(status.st_mode))
		return FILE_OTHER;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	got = read(fd, &start.magic, sizeof(start.magic));
	if (got < 0)
		return FILE_OTHER;
	return got && !memcmp(start.magic, RECORDING_MAGIC, got) ? FILE_RECORDING :
								   FILE_NOT_A_RECORDING;
}

/* Not only its input: a forgotten name after -o makes the first part of a series the output. */
static bool spares_recordings(const char *path)
{
	return kind_of(path) != FILE_RECORDING ||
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

bool conversion_open(struct conversion *conversion, bool takes_folded)
{
	conversion->is_folded =
		takes_folded && kind_of(conversion->paths.items[0]) == FILE_NOT_A_RECORDING;
	return conversion->is_folded || recording_open(&conversion->recording, conversion->arena,
						       &conversion->paths, conversion->is_one_run);
}

bool conversion_close(struct conversion *conversion)
{
	if (conversion->lost)
		fprintf(stderr, "WARNING: %" PRIu64 " event(s) were lost while recording\n",
			conversion->lost);
	if (conversion->recording.skipped)
		fprintf(stderr, "WARNING: %" PRIu64 " probe hit(s) were skipped while recording\n",
			conversion->recording.skipped);
	return recording_close(&conversion->recording);
}

bool conversion_run(struct conversion *conversion, const struct converter *converter)
{
	bool fine;

	if (!conversion->paths.count)
		return complain("give a file to read; --help lists the options");
	if (conversion->output_path && streq(conversion->output_path, "-"))
		conversion->output_path = NULL;
	fine = conversion_open(conversion, converter->is_profile) &&
	       spares_recordings(conversion->output_path) && write_output(conversion, converter);
	return conversion_close(conversion) && fine;
}
