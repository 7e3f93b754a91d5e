// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/convert/reader.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "recording/layout.h"
#include "recording/stack_symbols.h"
#include "recording/stack_tokens.h"

#define WINDOW_SIZE (64U << 10)
#define RECORD_SIZE_MAX (256U << 20)
#define CPUS_MAX 65536

struct recording_file {
	const char *path;
	dev_t device;
	ino_t inode;
	int fd; /* kept only for a copy of a pipe, or while the file is in use */
	unsigned users;
	uint64_t size;
	bool is_copy;
};

struct recording_run {
	int64_t clock_offset; /* it tells runs apart */
	uint64_t skipped;
	struct table symbols;
	struct table stacks; /* from a token to what follows it in its chunk */
};

/* From one header to the next: a file has several if cat joined them. */
struct recording_part {
	struct recording_file *file;
	struct recording_run *run;
	uint64_t first_chunk, end;
	bool complete, damaged;
};

/* One ring's stream in one part. */
struct cursor {
	struct recording_part *part;
	uint64_t delay; /* from its run's clock to the recording's */
	unsigned part_number, ring;
	uint64_t first_chunk, first_time;
	uint64_t offset, chunk_left;
	struct window *window; /* only while it is being read, since a series may be long */
};

struct window {
	struct stream stream;
	struct record record;
	unsigned char *bytes;
	size_t size;
	bool in_unit;
};

static bool read_at(const struct recording_file *file, void *data, size_t size, uint64_t offset)
{
	return pread(file->fd, data, size, (off_t)offset) == (ssize_t)size;
}

static bool read_chunk(const struct recording_part *part, uint64_t offset, struct chunk *chunk)
{
	if (offset + sizeof(*chunk) > part->end ||
	    !read_at(part->file, chunk, sizeof(*chunk), offset))
		return false;
	*chunk = (struct chunk){ .kind = le32toh(chunk->kind),
				 .source = le32toh(chunk->source),
				 .size = le32toh(chunk->size) };
	return chunk->kind;
}

/* The text has three NULs after it. NULL if it is not all there. */
static char *read_text(struct arena *arena, const struct recording_part *part, uint64_t offset,
		       const struct chunk *chunk)
{
	char *text;

	if (offset + sizeof(*chunk) + chunk->size > part->end)
		return NULL;
	text = arena_alloc(arena, (size_t)chunk->size + 3);
	return read_at(part->file, text, chunk->size, offset + sizeof(*chunk)) ? text : NULL;
}

static bool use_file(struct recording_file *file)
{
	if (!file->users++ && !file->is_copy)
		file->fd = open(file->path, O_RDONLY | O_CLOEXEC);
	return file->fd >= 0 || complain("cannot read %s: %s", file->path, strerror(errno));
}

static void leave_file(struct recording_file *file)
{
	if (!--file->users && !file->is_copy)
		close_fd(&file->fd);
}

/* The rings are read at different places, which a pipe does not allow. */
static bool copy_pipe(struct recording_file *file)
{
	int from CLEANUP(close_fd) = file->fd;
	char block[65536];
	ssize_t got = -1;

	file->fd = open(secure_getenv("TMPDIR") ?: "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	file->is_copy = true;
	while (file->fd >= 0 && (got = read(from, block, sizeof(block))) > 0 &&
	       fd_write_all(file->fd, block, got))
		file->size += got;
	return !got;
}

static int64_t header_number(const struct metadata *metadata, const char *key)
{
	return strtoll(metadata_get(metadata, key) ?: "", NULL, 10);
}

static bool have_same_values(struct arena *arena, const struct metadata *a,
			     const struct metadata *b, const char *key)
{
	struct strings left = metadata_get_all(arena, a, key),
		       right = metadata_get_all(arena, b, key);

	for (unsigned i = 0; i < MIN(left.count, right.count); i++)
		if (!streq(left.items[i], right.items[i]))
			return false;
	return left.count == right.count;
}

static bool join_run(struct recording *recording, struct recording_part *part,
		     const struct metadata *metadata)
{
	static const char *const shared_keys[] = { "format", "event", "cpus", "host" };
	const char *first = recording->files.items[0].path, *path = part->file->path;
	int64_t clock_offset = header_number(metadata, "clock_offset");

	vec_for_each(run, &recording->runs)
		if (run->clock_offset == clock_offset)
			part->run = run;
	if (part->run)
		return true;
	if (recording->runs.count && recording->is_one_run)
		return complain("%s and %s are from different runs", first, path);
	for (size_t i = 0; i < ARRAY_SIZE(shared_keys); i++)
		if (!have_same_values(recording->arena, metadata, &recording->metadata,
				      shared_keys[i]))
			return complain(
				"%s has a recording of another script or host than %s starts with; convert each alone",
				path, first);
	part->run = arena_new(recording->arena, struct recording_run, .clock_offset = clock_offset);
	vec_push(recording->arena, &recording->runs, part->run);
	recording->clock_offset = MIN(recording->clock_offset, clock_offset);
	return true;
}

static bool read_header(struct recording *recording, struct recording_part *part, uint64_t offset)
{
	const char *path = part->file->path, *text, *problem;
	struct recording_start start;
	struct metadata metadata;
	struct chunk chunk;

	if (!read_at(part->file, &start, sizeof(start), offset) ||
	    memcmp(start.magic, RECORDING_MAGIC, sizeof(start.magic)) != 0)
		return complain("%s is not a Tapwright recording", path);
	if (le32toh(start.version) > RECORDING_VERSION)
		return complain("%s has format version %u, and needs a newer Tapwright", path,
				le32toh(start.version));
	offset += sizeof(start);
	if (!read_chunk(part, offset, &chunk) || chunk.kind != CHUNK_HEADER ||
	    !(text = read_text(recording->arena, part, offset, &chunk)))
		return complain("%s is cut short inside its header, and has no events", path);
	part->first_chunk = offset + sizeof(chunk) + chunk.size;
	problem = metadata_parse(recording->arena, text, chunk.size, &metadata);
	if (problem)
		return complain("cannot read %s: %s", path, problem);
	if (recording->runs.count)
		return join_run(recording, part, &metadata);
	recording->metadata = metadata;
	recording->cpus = header_number(&metadata, "cpus");
	recording->target = header_number(&metadata, "target");
	recording->clock_offset = header_number(&metadata, "clock_offset");
	if (recording->cpus <= 0 || recording->cpus > CPUS_MAX ||
	    !record_formats_init(&recording->formats, recording->arena, &metadata))
		return complain("cannot read %s: its header is damaged", path);
	return join_run(recording, part, &metadata);
}

/* The offset of the next recording's start, or the file's size. */
static uint64_t find_magic(const struct recording_file *file, uint64_t offset)
{
	const size_t length = strlen(RECORDING_MAGIC);
	char block[WINDOW_SIZE];
	ssize_t got;

	while ((got = pread(file->fd, block, sizeof(block), (off_t)offset)) >= (ssize_t)length) {
		const char *found = memmem(block, got, RECORDING_MAGIC, length);

		if (found)
			return offset + (found - block);
		offset += got - length + 1;
	}
	return file->size;
}

/* The offset just past the end chunk that the chunks from @offset lead to; or 0. */
static uint64_t follow_chunks(const struct recording_part *part, uint64_t offset)
{
	struct chunk chunk;

	while (read_chunk(part, offset, &chunk)) {
		offset += sizeof(chunk) + chunk.size;
		if (chunk.kind == CHUNK_END && offset <= part->end)
			return offset;
	}
	return 0;
}

/* Events may have the magic in them. And a chunk that was cut may seem to lead to the next recording's. */
static uint64_t find_end(const struct recording_part *part)
{
	uint64_t end = follow_chunks(part, part->first_chunk);
	uint64_t next = find_magic(part->file, part->first_chunk);

	while (next < end && follow_chunks(part, next + sizeof(struct recording_start)) < end)
		next = find_magic(part->file, next + 1);
	return next;
}

static void add_cursor(struct recording *recording, struct recording_part *part, uint64_t offset,
		       const struct chunk *chunk)
{
	unsigned char bytes[1 + TW_VARINT_MAX];
	ssize_t got = pread(part->file->fd, bytes, sizeof(bytes), (off_t)(offset + sizeof(*chunk)));
	struct stream first = { .at = bytes, .end = bytes + MAX(got, 0) };

	stream_next_unit(&first);
	vec_push(recording->arena, &recording->cursors,
		 arena_new(recording->arena, struct cursor, .part = part,
			   .part_number = recording->parts.count, .ring = chunk->source,
			   .first_chunk = offset, .first_time = first.time));
}

/* Finds the rings, the symbols and the end. */
static void survey(struct recording *recording, struct recording_part *part)
{
	bool *seen = xcalloc(recording->cpus + 1, sizeof(*seen));
	char key[STACK_KEY_SIZE];
	struct chunk chunk;
	const char *text;

	for (uint64_t offset = part->first_chunk; read_chunk(part, offset, &chunk);
	     offset += sizeof(chunk) + chunk.size) {
		if (chunk.kind == CHUNK_DATA && chunk.source > recording->cpus) {
			part->damaged = true;
		} else if (chunk.kind == CHUNK_DATA && !seen[chunk.source]) {
			seen[chunk.source] = true;
			add_cursor(recording, part, offset, &chunk);
		} else if ((chunk.kind == CHUNK_SYMBOL || chunk.kind == CHUNK_PLACE) &&
			   (text = read_text(recording->arena, part, offset, &chunk))) {
			stack_symbol_key(key,
					 chunk.kind == CHUNK_PLACE ? PLACE_OWNER : chunk.source,
					 strtoull(text, NULL, 16));
			table_put(recording->arena, &part->run->symbols,
				  arena_strdup(recording->arena, key), text + strlen(text) + 1);
		} else if (chunk.kind == CHUNK_STACK &&
			   (text = read_text(recording->arena, part, offset, &chunk))) {
			table_put(recording->arena, &part->run->stacks, text,
				  text + strlen(text) + 1);
		} else if (chunk.kind == CHUNK_END &&
			   (text = read_text(recording->arena, part, offset, &chunk))) {
			part->complete = true;
			part->damaged |= offset + sizeof(chunk) + chunk.size != part->end;
			if (streq(text, "skipped"))
				part->run->skipped = strtoull(text + strlen(text) + 1, NULL, 10);
		}
	}
	free(seen);
}

static bool read_parts(struct recording *recording, struct recording_file *file)
{
	uint64_t offset = 0;

	do {
		struct recording_part *part = arena_new(recording->arena, struct recording_part,
							.file = file, .end = file->size);

		if (!read_header(recording, part, offset))
			return false;
		offset = part->end = find_end(part);
		survey(recording, part);
		vec_push(recording->arena, &recording->parts, part);
	} while (offset < file->size);
	return true;
}

static bool open_file(struct recording *recording, struct recording_file *file)
{
	struct stat status;
	bool fine;

	if (!use_file(file))
		return false;
	if (fstat(file->fd, &status) || (!S_ISREG(status.st_mode) && !copy_pipe(file)))
		return complain("cannot read %s: %s", file->path, strerror(errno));
	if (!file->is_copy)
		file->size = status.st_size;
	file->device = status.st_dev;
	file->inode = status.st_ino;
	for (const struct recording_file *other = recording->files.items; other < file; other++)
		if (other->device == file->device && other->inode == file->inode)
			return complain("%s is given twice", file->path);
	fine = read_parts(recording, file);
	leave_file(file);
	return fine;
}

bool recording_open(struct recording *recording, struct arena *arena, const struct strings *paths,
		    bool is_one_run)
{
	*recording = (struct recording){ .arena = arena, .is_one_run = is_one_run };
	vec_for_each(path, paths)
		vec_push(arena, &recording->files,
			 (struct recording_file){ streq(path, "-") ? "/dev/stdin" : path,
						  .fd = -1 });
	for (unsigned i = 0; i < recording->files.count; i++)
		if (!open_file(recording, &recording->files.items[i]))
			return false;
	vec_for_each(run, &recording->runs)
		recording->skipped += run->skipped;
	vec_for_each(cursor, &recording->cursors)
		cursor->delay = (uint64_t)cursor->part->run->clock_offset - recording->clock_offset;
	recording->heap =
		arena_alloc(arena, (recording->cursors.count + 1) * sizeof(struct cursor *));
	return true;
}

/* Keeps what is not yet decoded, and adds more of the ring's bytes. False if there are none. */
static bool refill(struct recording *recording, struct cursor *cursor)
{
	struct window *window = cursor->window;
	size_t kept = window->stream.end - window->stream.at;
	struct chunk chunk;
	ssize_t got;

	while (!cursor->chunk_left) {
		if (!read_chunk(cursor->part, cursor->offset, &chunk))
			return false;
		cursor->offset += sizeof(chunk);
		if (chunk.kind == CHUNK_DATA && chunk.source == cursor->ring)
			cursor->chunk_left = chunk.size;
		else
			cursor->offset += chunk.size;
	}
	if (kept >= RECORD_SIZE_MAX)
		return false;
	if (kept)
		memmove(window->bytes, window->stream.at, kept);
	if (kept == window->size) {
		window->size = MAX(2 * kept, WINDOW_SIZE);
		window->bytes = xrealloc(window->bytes, window->size);
	}
	got = pread(cursor->part->file->fd, window->bytes + kept,
		    MIN(MIN(window->size - kept, cursor->chunk_left),
			cursor->part->end - cursor->offset),
		    (off_t)cursor->offset);
	if (got < 0)
		recording->read_failed =
			!complain("cannot read %s: %s", cursor->part->file->path, strerror(errno));
	got = MAX(got, 0);
	cursor->offset += got;
	cursor->chunk_left -= got;
	window->stream.at = window->bytes;
	window->stream.end = window->bytes + kept + got;
	return got;
}

/* Decodes the next record. One that the window cuts is tried again with more bytes. */
static bool advance(struct recording *recording, struct cursor *cursor)
{
	struct window *window = cursor->window;
	struct stream *stream = &window->stream;

	for (;;) {
		const unsigned char *at = stream->at;
		uint64_t time = stream->time;

		if (window->in_unit && stream_next_record(stream, &window->record))
			return true;
		if (!stream->damaged && stream_next_unit(stream)) {
			window->in_unit = true;
			/* Zeros, such as a crash leaves, would read as a time of 0. */
			if (stream->time >= time)
				continue;
			cursor->part->damaged = true;
			return false;
		}
		if (stream->damaged) {
			stream->at = at;
			stream->time = time;
			stream->damaged = false;
		}
		/* No record goes on into another chunk. */
		if ((stream->at != stream->end && !cursor->chunk_left) ||
		    !refill(recording, cursor)) {
			cursor->part->damaged |= stream->at != stream->end;
			return false;
		}
	}
}

static void drop_window(struct cursor *cursor)
{
	if (!cursor->window)
		return;
	free(cursor->window->bytes);
	free(cursor->window);
	cursor->window = NULL;
	leave_file(cursor->part->file);
}

static uint64_t cursor_time(const struct cursor *cursor)
{
	return (cursor->window ? cursor->window->stream.time : cursor->first_time) + cursor->delay;
}

static bool comes_before(const struct cursor *a, const struct cursor *b)
{
	uint64_t a_time = cursor_time(a), b_time = cursor_time(b);

	if (a_time != b_time)
		return a_time < b_time;
	return a->ring != b->ring	      ? a->ring < b->ring :
	       a->first_time != b->first_time ? a->first_time < b->first_time :
						a->part_number < b->part_number;
}

static void sift_down(struct recording *recording, unsigned at)
{
	struct cursor **heap = recording->heap, *moved = heap[at];

	for (unsigned child; (child = 2 * at + 1) < recording->heap_count; at = child) {
		child += child + 1 < recording->heap_count &&
			 comes_before(heap[child + 1], heap[child]);
		if (!comes_before(heap[child], moved))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

static void advance_oldest(struct recording *recording)
{
	struct cursor *cursor = recording->heap[0];

	if (!cursor->window) {
		cursor->window = xcalloc(1, sizeof(*cursor->window));
		cursor->window->stream.formats = &recording->formats;
		cursor->offset = cursor->first_chunk;
		cursor->chunk_left = 0;
		recording->read_failed |= !use_file(cursor->part->file);
	}
	if (!advance(recording, cursor)) {
		drop_window(cursor);
		recording->heap[0] = recording->heap[--recording->heap_count];
	}
	sift_down(recording, 0);
}

/* Returns @text itself if it has no token. If it has, *names are those of the token's whole stack. */
static const char *expand(struct arena *arena, const struct table *stacks, const char *text,
			  size_t *length, const char **names)
{
	const char *end = text + *length, *done = text, *at;
	STRBUF(expanded);
	uint64_t token;

	for (at = text; (at = stack_token_find(at, end - at, &token)); at += TW_TOKEN_LENGTH) {
		const char *stored = table_get(stacks, arena_strndup(arena, at, TW_TOKEN_LENGTH));

		if (!stored)
			continue;
		strbuf_add(&expanded, done, at - done);
		strbuf_puts(&expanded, stored);
		done = at + TW_TOKEN_LENGTH;
		*names = stored[strlen(stored) + 1] ? stored + strlen(stored) + 1 : stored;
	}
	if (done == text)
		return text;
	strbuf_add(&expanded, done, end - done);
	*length = expanded.length;
	return strbuf_finish(&expanded, arena);
}

static void expand_record(struct recording *recording, const struct table *stacks,
			  struct record *record, struct event *event)
{
	struct arena *arena = &recording->event_arena;
	const char **names, *unused;
	size_t length = record->size;

	arena_clear(arena);
	if (record->code >= TW_RECORD_TEXT && record->code <= TW_RECORD_COMMAND) {
		record->bytes = expand(arena, stacks, record->bytes, &length, &unused);
		record->size = length;
	}
	if (record->code < TW_RECORD_FORMAT)
		return;
	event->stack_names = names = arena_alloc(arena, TW_FORMAT_ARGS_MAX * sizeof(*names));
	for (size_t i = 0; record->format->types[i]; i++) {
		union tw_value *value = &record->arguments[i];

		if (record->format->types[i] != 's')
			continue;
		length = strlen(value->string);
		value->string = expand(arena, stacks, value->string, &length, &names[i]);
	}
}

static const char *name_place(const struct text_maker *maker, uint64_t address)
{
	char key[STACK_KEY_SIZE];

	return table_get(maker->symbols, stack_symbol_key(key, PLACE_OWNER, address));
}

bool recording_next(struct recording *recording, struct event *event)
{
	const struct stream *stream;
	const struct cursor *cursor;

	if (!recording->started) {
		recording->started = true;
		vec_for_each(each, &recording->cursors)
			recording->heap[recording->heap_count++] = each;
		for (unsigned i = recording->heap_count / 2; i-- > 0;)
			sift_down(recording, i);
	} else if (recording->heap_count) {
		advance_oldest(recording);
	}
	while (recording->heap_count && !recording->heap[0]->window)
		advance_oldest(recording);
	if (!recording->heap_count)
		return false;
	cursor = recording->heap[0];
	stream = &cursor->window->stream;
	recording->symbols = &cursor->part->run->symbols;
	*event = (struct event){ .time = cursor_time(cursor),
				 .thread = stream->thread,
				 .process = stream->process,
				 .cpu = cursor->ring == recording->cpus ? -1 : (int)cursor->ring,
				 .thread_name = stream_thread_name(stream),
				 .record = &cursor->window->record,
				 .text_maker = { .scratch = &recording->text_arena,
						 .name_place = name_place,
						 .symbols = recording->symbols } };
	if (cursor->part->run->stacks.count)
		expand_record(recording, &cursor->part->run->stacks, &cursor->window->record,
			      event);
	return true;
}

void recording_rewind(struct recording *recording)
{
	vec_for_each(cursor, &recording->cursors)
		drop_window(cursor);
	recording->heap_count = 0;
	recording->started = false;
}

bool recording_is_whole(const struct recording *recording)
{
	vec_for_each(part, &recording->parts)
		if (!part->complete || part->damaged)
			return false;
	return true;
}

bool recording_close(struct recording *recording)
{
	recording_rewind(recording);
	vec_for_each(part, &recording->parts)
		if (recording->heap && (!part->complete || part->damaged))
			fprintf(stderr,
				"WARNING: %s is %s; it was read up to its last whole record\n",
				part->file->path, part->complete ? "damaged" : "cut short");
	vec_for_each(file, &recording->files)
		close_fd(&file.fd);
	arena_deinit(&recording->event_arena);
	arena_deinit(&recording->text_arena);
	return !recording->read_failed;
}
