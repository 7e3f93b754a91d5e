/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads recordings as one series of events in time order, holding only a window of each ring. */
#ifndef TW_RECORDING_CONVERT_READER_H
#define TW_RECORDING_CONVERT_READER_H

#include "common/table.h"
#include "recording/event_text.h"

/* Runs of one script on one host. Each is one file, or several from -b or -S. */
struct recording {
	struct arena *arena;
	struct arena event_arena, text_arena; /* for the last event's texts */
	struct metadata metadata;
	struct record_formats formats;
	const struct table *symbols; /* of the last event's run, by stack_symbol_key() */
	int64_t cpus, clock_offset, target;
	uint64_t skipped;
	struct VEC_OF(struct recording_file) files;
	struct VEC_OF(struct recording_run *) runs;
	struct VEC_OF(struct recording_part *) parts;
	struct VEC_OF(struct cursor *) cursors;
	struct cursor **heap; /* those with an event, the oldest on top */
	unsigned heap_count;
	bool is_one_run, started, read_failed;
};

/* It holds until the next is read. */
struct event {
	uint64_t time, thread, process;
	int cpu; /* -1 in a begin, end or error probe */
	const char *thread_name;
	const struct record *record;
	struct text_maker text_maker;
	const char *const *stack_names; /* NULL; or for each argument, NULL or its stack, folded */
};

/* recording_close() is needed even if this fails. */
bool recording_open(struct recording *recording, struct arena *arena, const struct strings *paths,
		    bool is_one_run);
bool recording_next(struct recording *recording, struct event *event);
void recording_rewind(struct recording *recording);

/* Once it has been read: whether no file was cut short or damaged. */
bool recording_is_whole(const struct recording *recording);

/* Warns of files that were cut short or damaged. Returns false if one could not be read. */
bool recording_close(struct recording *recording);

#endif
