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

#define WINDOW_SIZE (64U << 10)
#define RECORD_SIZE_MAX (256U << 20)
#define CPUS_MAX 65536

struct recording_file {
	const char *path;
	dev_t device;
	ino_t inode;
	int fd; /* kept only for a copy of a pipe, or while the file is in use */
	unsigned users;
	uint64_t size, first_chunk;
	bool is_copy, complete, damaged;
};

/* One ring's stream in one file. */
struct cursor {
	struct recording_file *file;
	unsigned file_number, ring;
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

static bool read_chunk(const struct recording_file *file, uint64_t offset, struct chunk *chunk)
{
	if (!read_at(file, chunk, sizeof(*chunk), offset))
		return false;
	*chunk = (struct chunk){ .kind = le32toh(chunk->kind),
				 .source = le32toh(chunk->source),
				 .size = le32toh(chunk->size) };
	return chunk->kind;
}

/* The text has two NULs after it. NULL if it is not all there. */
static char *read_text(struct arena *arena, const struct recording_file *file, uint64_t offset,
		       const struct chunk *chunk)
{
	char *text;

	if (offset + sizeof(*chunk) + chunk->size > file->size)
		return NULL;
	text = arena_alloc(arena, (size_t)chunk->size + 2);
	return read_at(file, text, chunk->size, offset + sizeof(*chunk)) ? text : NULL;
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

static bool read_header(struct recording *recording, struct recording_file *file)
{
	struct recording_start start;
	struct metadata metadata;
	const char *text, *problem;
	struct chunk chunk;

	if (!read_at(file, &start, sizeof(start), 0) ||
	    memcmp(start.magic, RECORDING_MAGIC, sizeof(start.magic)) != 0)
		return complain("%s is not a Tapwright recording", file->path);
	if (le32toh(start.version) > RECORDING_VERSION)
		return complain("%s has format version %u, and needs a newer Tapwright", file->path,
				le32toh(start.version));
	if (!read_chunk(file, sizeof(start), &chunk) || chunk.kind != CHUNK_HEADER ||
	    !(text = read_text(recording->arena, file, sizeof(start), &chunk)))
		return complain("%s is cut short inside its header, and has no events", file->path);
	file->first_chunk = sizeof(start) + sizeof(chunk) + chunk.size;
	problem = metadata_parse(recording->arena, text, chunk.size, &metadata);
	if (problem)
		return complain("cannot read %s: %s", file->path, problem);
	if (recording->metadata.count)
		return header_number(&metadata, "clock_offset") == recording->clock_offset ||
		       complain("%s and %s are from different runs", recording->files.items[0].path,
				file->path);
	recording->metadata = metadata;
	recording->cpus = header_number(&metadata, "cpus");
	recording->target = header_number(&metadata, "target");
	recording->clock_offset = header_number(&metadata, "clock_offset");
	return (recording->cpus > 0 && recording->cpus <= CPUS_MAX &&
		record_formats_init(&recording->formats, recording->arena, &metadata)) ||
	       complain("cannot read %s: its header is damaged", file->path);
}

static void add_cursor(struct recording *recording, struct recording_file *file, uint64_t offset,
		       const struct chunk *chunk)
{
	unsigned char bytes[1 + TW_VARINT_MAX];
	ssize_t got = pread(file->fd, bytes, sizeof(bytes), (off_t)(offset + sizeof(*chunk)));
	struct stream first = { .at = bytes, .end = bytes + MAX(got, 0) };

	stream_next_unit(&first);
	vec_push(recording->arena, &recording->cursors,
		 arena_new(recording->arena, struct cursor, .file = file,
			   .file_number = file - recording->files.items, .ring = chunk->source,
			   .first_chunk = offset, .first_time = first.time));
}

/* Finds the rings, the symbols and the end. */
static void survey(struct recording *recording, struct recording_file *file)
{
	bool *seen = xcalloc(recording->cpus + 1, sizeof(*seen));
	char key[STACK_KEY_SIZE];
	struct chunk chunk;
	const char *text;

	for (uint64_t offset = file->first_chunk; read_chunk(file, offset, &chunk);
	     offset += sizeof(chunk) + chunk.size) {
		if (chunk.kind == CHUNK_DATA && chunk.source > recording->cpus) {
			file->damaged = true;
		} else if (chunk.kind == CHUNK_DATA && !seen[chunk.source]) {
			seen[chunk.source] = true;
			add_cursor(recording, file, offset, &chunk);
		} else if (chunk.kind == CHUNK_SYMBOL &&
			   (text = read_text(recording->arena, file, offset, &chunk))) {
			stack_symbol_key(key, chunk.source, strtoull(text, NULL, 16));
			table_put(recording->arena, &recording->symbols,
				  arena_strdup(recording->arena, key), text + strlen(text) + 1);
		} else if (chunk.kind == CHUNK_END &&
			   (text = read_text(recording->arena, file, offset, &chunk))) {
			file->complete = true;
			if (streq(text, "skipped"))
				recording->skipped = strtoull(text + strlen(text) + 1, NULL, 10);
		}
	}
	free(seen);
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
	fine = read_header(recording, file);
	if (fine)
		survey(recording, file);
	leave_file(file);
	return fine;
}

bool recording_open(struct recording *recording, struct arena *arena, const struct strings *paths)
{
	*recording = (struct recording){ arena };
	vec_for_each(path, paths)
		vec_push(arena, &recording->files,
			 (struct recording_file){ streq(path, "-") ? "/dev/stdin" : path,
						  .fd = -1 });
	for (unsigned i = 0; i < recording->files.count; i++)
		if (!open_file(recording, &recording->files.items[i]))
			return false;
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
		if (!read_chunk(cursor->file, cursor->offset, &chunk))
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
	got = pread(cursor->file->fd, window->bytes + kept,
		    MIN(window->size - kept, cursor->chunk_left), (off_t)cursor->offset);
	if (got < 0)
		recording->read_failed =
			!complain("cannot read %s: %s", cursor->file->path, strerror(errno));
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
			cursor->file->damaged = true;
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
			cursor->file->damaged |= stream->at != stream->end;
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
	leave_file(cursor->file);
}

static bool comes_before(const struct cursor *a, const struct cursor *b)
{
	uint64_t a_time = a->window ? a->window->stream.time : a->first_time;
	uint64_t b_time = b->window ? b->window->stream.time : b->first_time;

	if (a_time != b_time)
		return a_time < b_time;
	return a->ring != b->ring	      ? a->ring < b->ring :
	       a->first_time != b->first_time ? a->first_time < b->first_time :
						a->file_number < b->file_number;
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
		recording->read_failed |= !use_file(cursor->file);
	}
	if (!advance(recording, cursor)) {
		drop_window(cursor);
		recording->heap[0] = recording->heap[--recording->heap_count];
	}
	sift_down(recording, 0);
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
	*event = (struct event){ .time = stream->time,
				 .thread = stream->thread,
				 .process = stream->process,
				 .cpu = cursor->ring == recording->cpus ? -1 : (int)cursor->ring,
				 .thread_name = stream_thread_name(stream),
				 .record = &cursor->window->record };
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
	vec_for_each(file, &recording->files)
		if (!file.complete || file.damaged)
			return false;
	return true;
}

bool recording_close(struct recording *recording)
{
	recording_rewind(recording);
	vec_for_each(file, &recording->files) {
		if (recording->heap && (!file.complete || file.damaged))
			fprintf(stderr,
				"WARNING: %s is %s; it was read up to its last whole record\n",
				file.path, file.complete ? "damaged" : "cut short");
		close_fd(&file.fd);
	}
	return !recording->read_failed;
}
