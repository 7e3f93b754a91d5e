// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"

bool draft_begin(struct draft *draft, struct arena *arena, const char *path)
{
	const char *real = path_resolve(arena, path) ?: path;
	const char *name =
		arena_printf(arena, "%s/.draft-%d", path_directory(arena, real), getpid());
	int fd CLEANUP(close_fd) = -1;
	struct stat old;
	bool exists = !stat(path, &old);

	*draft = (struct draft){ .name = path };
	/* /dev/stdout may lead to a file that the shell has opened. */
	if ((exists && !S_ISREG(old.st_mode)) || starts_with(path, "/dev/std") ||
	    starts_with(path, "/dev/fd/") || starts_with(path, "/proc/"))
		return true;
	if (exists && access(path, W_OK))
		return false;
	unlink(name);
	fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return exists && errno == EACCES;
	*draft = (struct draft){ .name = name, .final_name = real };
	return !exists || !fchmod(fd, old.st_mode & 0777);
}

bool draft_keep(struct draft *draft)
{
	int fd CLEANUP(close_fd) = -1;

	if (!draft->final_name)
		return true;
	/* Or a crash could leave neither. */
	if (file_exists(draft->final_name) &&
	    ((fd = open(draft->name, O_WRONLY | O_CLOEXEC)) < 0 || fsync(fd)))
		return false;
	if (rename(draft->name, draft->final_name))
		return false;
	draft->final_name = NULL;
	return true;
}

void draft_drop(struct draft *draft)
{
	int error = errno;

	if (draft->final_name)
		unlink(draft->name);
	draft->final_name = NULL;
	errno = error;
}

bool file_replace(const char *path, const void *data, size_t size)
{
	struct arena arena CLEANUP(arena_deinit) = {};
	struct draft draft CLEANUP(draft_drop) = {};

	return draft_begin(&draft, &arena, path) && file_write(draft.name, data, size) &&
	       draft_keep(&draft);
}
