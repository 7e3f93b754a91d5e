// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/file.h"
#include "common/series.h"
#include "common/signals.h"

#define STALL_MS 3000

static void fail(struct output_file *file)
{
	if (file->error)
		return;
	file->error = errno;
	if (file->pattern)
		complain("cannot write %s: %s", file->name, strerror(errno));
	else if (errno != EPIPE)
		complain("cannot write the output: %s", strerror(errno));
}

static char *next_name(const struct output_file *file)
{
	struct strbuf name = {};
	char expanded[PATH_MAX];
	time_t now = time(NULL);
	struct tm local;

	localtime_r(&now, &local);
	strbuf_printf(&name, "%s%s",
		      strftime(expanded, sizeof(expanded), file->pattern, &local) ? expanded :
										    file->pattern,
		      file->suffix);
	if (file->limit || file->number)
		strbuf_printf(&name, ".%u", file->number);
	return name.data;
}

static void keep_name(struct output_file *file, const char *name)
{
	struct strbuf copy = {};

	strbuf_puts(&copy, name);
	file->names = xrealloc(file->names, (file->name_count + 1) * sizeof(char *));
	file->names[file->name_count++] = copy.data;
}

static void remove_oldest(struct output_file *file)
{
	unsigned excess = file->name_count - MIN(file->name_count, file->kept);

	for (unsigned i = 0; i < excess; i++) {
		unlink(file->names[i]);
		free(file->names[i]);
	}
	file->name_count -= excess;
	memmove(file->names, file->names + excess, file->name_count * sizeof(char *));
}

static bool is_numbered(const struct output_file *file)
{
	return file->limit || file->number;
}

static bool is_regular(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && S_ISREG(status.st_mode);
}

/* A numbered file is never written over, nor one that another session is writing. */
static void open_next(struct output_file *file)
{
	for (;; file->number++) {
		free(file->name);
		file->name = next_name(file);
		file->fd = open(file->name,
				O_WRONLY | O_CREAT | O_CLOEXEC | (is_numbered(file) ? O_EXCL : 0),
				0666);
		if (file->fd >= 0 || errno != EEXIST)
			break;
	}
	file->written = 0;
	file->has_begun = false;
	if (file->fd < 0) {
		fail(file);
	} else if (is_regular(file->fd) && flock(file->fd, LOCK_EX | LOCK_NB) &&
		   errno == EWOULDBLOCK) {
		file->error = errno;
		complain("cannot write %s: another session is writing it", file->name);
	}
}

void output_file_begin(struct output_file *file)
{
	if (file->has_begun || file->error || !file->name)
		return;
	file->has_begun = true;
	if (is_regular(file->fd) && ftruncate(file->fd, 0))
		fail(file);
	if (file->kept) {
		keep_name(file, file->name);
		remove_oldest(file);
	}
}

static void continue_series(struct output_file *file)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct series_parts parts = series_find(&arena, file->pattern, file->suffix);

	vec_for_each(part, &parts) {
		file->number = part.number + 1;
		if (file->kept)
			keep_name(file, part.name);
	}
}

bool output_file_open(struct output_file *file, const struct output_options *options,
		      const char *pattern, const char *suffix)
{
	struct stat status;

	*file = (struct output_file){ .pattern = pattern,
				      .suffix = suffix,
				      .limit = options->size_limit,
				      .kept = options->files_kept,
				      .fd = STDOUT_FILENO };
	if (pattern && file->limit)
		continue_series(file);
	if (pattern)
		open_next(file);
	file->may_stall =
		!fstat(file->fd, &status) && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
	return !file->error;
}

/* A reader may take its time, unless the user asks again for the session to end. */
static bool wait_for_reader(int fd)
{
	while (!poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, STALL_MS))
		if (ending_signal_is_pending())
			return false;
	return true;
}

static void write_to_reader(struct output_file *file, const char *data, size_t size)
{
	for (size_t part; size && !file->error; data += part, size -= part) {
		part = MIN(size, (size_t)PIPE_BUF);
		if (!wait_for_reader(file->fd))
			file->error = ECANCELED;
		else if (!fd_write_all(file->fd, data, part))
			fail(file);
		if (file->error)
			break;
	}
	file->dropped += size;
}

void output_file_write(struct output_file *file, const void *data, size_t size)
{
	if (size)
		output_file_begin(file);
	if (file->may_stall)
		write_to_reader(file, data, size);
	else if (size && !file->error && !fd_write_all(file->fd, data, size))
		fail(file);
	file->written += size;
}

void output_file_write_lines(struct output_file *file, const char *text, size_t size)
{
	while (file->limit && !file->error && file->written + size > file->limit) {
		size_t room = file->limit - file->written;
		const char *newline = memrchr(text, '\n', room);
		size_t part = newline ? (size_t)(newline + 1 - text) : file->written ? 0 : room;

		output_file_write(file, text, part);
		output_file_switch(file);
		text += part;
		size -= part;
	}
	output_file_write(file, text, size);
}

void output_file_switch(struct output_file *file)
{
	if (!file->pattern || file->error)
		return;
	output_file_begin(file);
	if (close(file->fd))
		fail(file);
	file->number++;
	open_next(file);
	output_file_begin(file);
}

void output_file_close(struct output_file *file)
{
	if (file->error == ECANCELED && file->dropped)
		complain("the last %" PRIu64
			 " bytes of output were dropped, since nothing was reading them",
			 file->dropped);
	file->dropped = 0;
	if (!file->name)
		return;
	if (file->fd >= 0 && !file->has_begun && is_numbered(file))
		unlink(file->name);
	if (file->fd >= 0 && close(file->fd))
		fail(file);
	for (unsigned i = 0; i < file->name_count; i++)
		free(file->names[i]);
	free(file->name);
	free(file->names);
	*file = (struct output_file){ .error = file->error };
}
